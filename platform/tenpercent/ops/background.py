"""Found by the jobs app at start-up: importing these registers their handlers and chores."""

from tenpercent.ops import doctor, examples, statistics, tidying  # noqa: F401
