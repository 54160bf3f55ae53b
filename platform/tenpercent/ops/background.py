"""Found by the jobs app at start-up: importing these registers their handlers."""

from tenpercent.ops import doctor, examples  # noqa: F401
