class InputError(Exception):
    """A file or an option cannot be used. The message is written for the person who supplied it."""

    def __str__(self) -> str:
        # A message can quote a file, and is often stored. PostgreSQL cannot hold a NUL.
        return super().__str__().replace("\0", "")
