"""Files over HTTP, for the pages and the API alike."""

import csv
import io
import zipfile
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, BinaryIO

from django.core.files.uploadedfile import UploadedFile
from django.http import FileResponse, HttpRequest, HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header

from tenpercent import files
from tenpercent.refusals import Invalid, TooLarge
from tenpercent_scoring.spreadsheet import as_text

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

BLOCK_BYTES = 1 << 18


def body_length(request: HttpRequest) -> int:
    length = request.headers.get("Content-Length", "")
    return int(length) if length.isdecimal() else 0


def require_at_most(request: HttpRequest, most_bytes: int) -> None:
    if (length := body_length(request)) > most_bytes:
        raise TooLarge(f"This upload has {length:,} bytes, and the limit is {most_bytes:,}.")


def uploaded_file(request: HttpRequest) -> UploadedFile:
    upload = request.FILES.get("file")
    if not isinstance(upload, UploadedFile):
        raise Invalid("Send the predictions as a file, in the multipart field “file”.")
    return upload


def download(key: str, name: str) -> FileResponse:
    response = FileResponse(files.read(key), as_attachment=True, filename=name)
    response.block_size = BLOCK_BYTES
    response["Cache-Control"] = "private"
    return response


def _attachment(name: str, content_type: str) -> dict[str, str]:
    disposition = content_disposition_header(True, name) or ""
    return {"Content-Type": content_type, "Content-Disposition": disposition, "Cache-Control": "private"}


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
    return StreamingHttpResponse(_zipped(members), headers=_attachment(name, "application/zip"))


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
