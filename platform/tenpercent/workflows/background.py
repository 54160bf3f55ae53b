"""Found by the jobs app at start-up: importing a workflow registers its handlers."""

from tenpercent.jobs.handlers import CHORES
from tenpercent.workflows import closing, importing, inspecting, scoring  # noqa: F401

CHORES.append(closing.finalize_waiting)
