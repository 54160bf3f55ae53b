"""Found by the jobs app at start-up."""

from tenpercent.jobs.handlers import CHORES
from tenpercent.mail import sending

CHORES.append(sending.clear_expired)
