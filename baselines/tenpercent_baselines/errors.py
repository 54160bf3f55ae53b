from tenpercent_scoring.errors import InputError


class NotApplicable(InputError):
    """The model needs something that this data does not have."""


class Diverged(InputError):
    """Training ran away to infinity."""


class TooLarge(InputError):
    """The model would not fit in the memory that is free."""
