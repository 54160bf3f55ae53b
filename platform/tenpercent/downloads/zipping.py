"""A zip archive that is sent while it is being made."""

import io
import zipfile
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, BinaryIO

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

Members = Iterable[tuple[str, Callable[[], BinaryIO]]]
"""The name of each file, and how to open it."""


class _Outflow(io.RawIOBase):
    """Unseekable, so that zipfile writes straight through."""

    def __init__(self) -> None:
        self.pending = bytearray()

    def write(self, data: "ReadableBuffer") -> int:
        self.pending += data
        return memoryview(data).nbytes

    def drain(self) -> bytes:
        data, self.pending = bytes(self.pending), bytearray()
        return data


def zipped(members: Members, block_bytes: int) -> Iterator[bytes]:
    outflow = _Outflow()
    with zipfile.ZipFile(outflow, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, open_member in members:
            with open_member() as source, archive.open(name, "w", force_zip64=True) as member:
                while block := source.read(block_bytes):
                    member.write(block)
                    yield outflow.drain()
    yield outflow.drain()
