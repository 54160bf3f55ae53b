"""Files over HTTP, for the pages and the API alike."""

from django.core.files.uploadedfile import UploadedFile
from django.http import FileResponse, HttpRequest

from tenpercent import files
from tenpercent.refusals import Invalid


def body_length(request: HttpRequest) -> int:
    length = request.headers.get("Content-Length", "")
    return int(length) if length.isdecimal() else 0


def uploaded_file(request: HttpRequest) -> UploadedFile:
    upload = request.FILES.get("file")
    if not isinstance(upload, UploadedFile):
        raise Invalid("Send the predictions as a file, in the multipart field “file”.")
    return upload


def download(key: str, name: str) -> FileResponse:
    response = FileResponse(files.read(key), as_attachment=True, filename=name)
    response.block_size = 1 << 18
    response["Cache-Control"] = "private"
    return response
