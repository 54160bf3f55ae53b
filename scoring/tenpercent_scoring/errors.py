class InputError(Exception):
    """A file or an option cannot be used. The message is written for the person who supplied it."""
