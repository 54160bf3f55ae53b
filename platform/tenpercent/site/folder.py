import os
from pathlib import Path
from typing import IO, Any

from django.core.files.storage import FileSystemStorage


class SyncedFolder(FileSystemStorage):
    """A folder whose files are on the disk by the time `save` returns."""

    def save(self, name: str | None, content: IO[Any], max_length: int | None = None) -> str:
        name = super().save(name, content, max_length)
        for part in (Path(name), *Path(name).parents):
            descriptor = os.open(Path(self.location) / part, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        return name

    def stream(self, name: str, start: int = 0) -> IO[bytes]:
        stored = self.open(name)
        stored.seek(start)
        return stored
