"""Found by the jobs app at start-up: importing these registers their handlers and chores."""

from tenpercent.ops import doctor, examples, statistics  # noqa: F401
