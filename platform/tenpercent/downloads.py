"""Sending stored files, tables and archives, for the pages and the API alike."""

import csv
import io
import re
import threading
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from datetime import timedelta
from typing import TYPE_CHECKING, BinaryIO

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header

from tenpercent import files
from tenpercent.refusals import Busy
from tenpercent_scoring.spreadsheet import as_text

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

BLOCK_BYTES = 1 << 18
_RANGE = re.compile(r"bytes=(\d{0,18})-(\d{0,18})")
_slots = threading.BoundedSemaphore(settings.MOST_DOWNLOADS)


class _Slotted:
    """A body that holds one of the process's download slots until it is closed.

    A download keeps a thread for as long as its client cares to take, so some threads are kept for pages.
    """

    def __init__(self, blocks: Iterator[bytes]) -> None:
        if not _slots.acquire(blocking=False):
            raise Busy(
                "Too many downloads are under way. Try again shortly.", timezone.now() + timedelta(seconds=5)
            )
        self._blocks, self._is_open = blocks, True

    def __iter__(self) -> Iterator[bytes]:
        try:
            yield from self._blocks
        finally:
            self.close()

    def close(self) -> None:
        if self._is_open:
            self._is_open = False
            _slots.release()


def _attachment(name: str, content_type: str) -> dict[str, str]:
    disposition = content_disposition_header(True, name) or ""
    return {"Content-Type": content_type, "Content-Disposition": disposition, "Cache-Control": "private"}


def download(request: HttpRequest, key: str, name: str, sha256: str = "") -> HttpResponseBase:
    """A stored file, or one range of it. With its `sha256`, a client can resume safely."""
    size = files.size(key)
    headers = _attachment(name, "application/octet-stream") | {"Accept-Ranges": "bytes"}
    headers |= {"ETag": f'"{sha256}"'} if sha256 else {}
    start, end, status = 0, size, 200
    asked = _RANGE.fullmatch(request.headers.get("Range", ""))
    if asked and any(asked.groups()) and request.headers.get("If-Range") in (None, headers.get("ETag")):
        first, last = asked.groups()
        start = int(first) if first else max(0, size - int(last))
        end = min(size, int(last) + 1) if first and last else size
        if start >= end:
            return HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
        status, headers["Content-Range"] = 206, f"bytes {start}-{end - 1}/{size}"
    headers["Content-Length"] = str(end - start)
    blocks = _blocks(key, start, end)
    return StreamingHttpResponse(
        _Slotted(blocks) if end - start > BLOCK_BYTES else blocks, status=status, headers=headers
    )


def _blocks(key: str, start: int, end: int) -> Iterator[bytes]:
    with closing(files.stream(key, start)) as stored:
        left = end - start
        while left and (block := stored.read(min(BLOCK_BYTES, left))):
            left -= len(block)
            yield block


def download_table(rows: Iterable[Iterable[object]], name: str) -> HttpResponse:
    response = HttpResponse(headers=_attachment(name, "text/csv; charset=utf-8"))
    response.write("\N{BYTE ORDER MARK}")  # or Excel takes it for Windows-1252
    csv.writer(response).writerows(
        ["" if cell is None else as_text(str(cell)) for cell in row] for row in rows
    )
    return response


def download_archive(
    members: Iterable[tuple[str, Callable[[], BinaryIO]]], name: str
) -> StreamingHttpResponse:
    return StreamingHttpResponse(_Slotted(_zipped(members)), headers=_attachment(name, "application/zip"))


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


def _zipped(members: Iterable[tuple[str, Callable[[], BinaryIO]]]) -> Iterator[bytes]:
    outflow = _Outflow()
    with zipfile.ZipFile(outflow, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, open_member in members:
            with open_member() as source, archive.open(name, "w", force_zip64=True) as member:
                while block := source.read(BLOCK_BYTES):
                    member.write(block)
                    yield outflow.drain()
    yield outflow.drain()
