"""Found by the jobs app at start-up: importing a workflow registers its handlers."""

from tenpercent.datasets.overlaps import compare_new_datasets
from tenpercent.jobs.handlers import CHORES
from tenpercent.workflows import closing, importing, inspecting, scoring  # noqa: F401

CHORES.extend([closing.finalize_waiting, compare_new_datasets])
