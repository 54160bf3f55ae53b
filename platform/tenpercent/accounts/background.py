"""Found by the jobs app at start-up."""

from tenpercent.accounts import sent_forms
from tenpercent.jobs.handlers import CHORES

CHORES.append(sent_forms.clear_expired)
