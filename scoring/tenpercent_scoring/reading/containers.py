"""Finding the table inside folders, archives and compressed files, which are known by their content."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import IO, Any, BinaryIO

from tenpercent_scoring.errors import InputError
from tenpercent_scoring.limits import MAX_NESTING, MB
from tenpercent_scoring.reading.kinds import Kind
from tenpercent_scoring.reading.members import NoSuchMemberError, choose_members
from tenpercent_scoring.wording import megabytes, printable

Source = Path | BinaryIO
Opener = Callable[[], Any]

_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_DAMAGE = (
    EOFError,
    ValueError,
    RuntimeError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    tarfile.TarError,
)
_ZIP_DIRECTORY_BYTES_A_MEMBER = 400


@dataclass(frozen=True)
class Member:
    """A file that is no container. Several members may share one stream, so each read says where."""

    name: str
    stream: IO[bytes]
    start: int
    size: int

    def read(self, offset: int, count: int) -> bytes:
        self.stream.seek(self.start + offset)
        return self.stream.read(max(0, min(count, self.size - offset)))

    def open(self) -> IO[bytes]:
        return io.BufferedReader(_Cursor(self))

    def is_workbook(self) -> bool:
        return self.read(0, 2) == b"PK" and b"xl/workbook.xml" in self.tail()

    def tail(self) -> bytes:
        return self.read(max(0, self.size - MB // 10), MB // 10)


class _Cursor(io.RawIOBase):
    def __init__(self, member: Member) -> None:
        self._member, self._position = member, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = max(0, (0, self._position, self._member.size)[whence] + offset)
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self._member.read(self._position, len(buffer)) if self._position < self._member.size else b""
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)


@contextmanager
def unpack(source: Source, name: str | None, kind: Kind) -> Iterator[list[Member]]:
    """Yields the one file that holds the table, or its parts in order. Names never become paths."""
    name = printable(name or (source.name if isinstance(source, Path) else "") or "The file", 120)
    with ExitStack() as stack:
        scratch = stack.enter_context(SpooledTemporaryFile(16 * MB))
        if isinstance(source, Path) and source.is_dir():
            unpacker = _Unpacker(kind, scratch, kind.limits.unpacked_bytes)
            yield unpacker.choose(name, _folder_entries(source), 0)
            return
        stream = stack.enter_context(_open_path(source, name)) if isinstance(source, Path) else source
        stream.seek(0, io.SEEK_END)
        file = Member(name, stream, 0, stream.tell())
        if file.size > kind.limits.file_bytes:
            raise InputError(f"{name} is larger than the limit of {megabytes(kind.limits.file_bytes)}.")
        yield _Unpacker(kind, scratch, kind.limits.unpacked_bytes_for(file.size)).expand(file, 0)


def _open_path(path: Path, name: str) -> IO[bytes]:
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{name} is a pipe or a device. Save it to a file first.")
        return path.open("rb")
    except OSError as error:
        raise InputError(f"{name} cannot be opened: {error.strerror}.") from error


def _folder_entries(folder: Path) -> Iterator[tuple[str, Opener]]:
    files = (path for path in folder.rglob("*") if path.is_file())
    return ((path.relative_to(folder).as_posix(), partial(path.open, "rb")) for path in files)


def unpacks_too_large(name: str, room: int) -> InputError:
    return InputError(f"{name} unpacks to more than the limit of {megabytes(room)}.")


@contextmanager
def damage_reported(name: str) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, OSError) as error:
        if getattr(error, "errno", None):
            raise  # the disk's fault, such as being full, and not the file's
        if "password" in str(error):
            raise InputError(f"{name} is protected by a password. Pack it again without one.") from error
        raise InputError(f"{name} is damaged or truncated, and cannot be unpacked.") from error


@dataclass
class _Unpacker:
    kind: Kind
    scratch: IO[bytes]
    room: int
    members_seen: int = 0

    def expand(self, file: Member, depth: int) -> list[Member]:
        if depth > MAX_NESTING:
            raise InputError(f"{file.name} is packed more than {MAX_NESTING} times over, which is the limit.")
        head = file.read(0, 512)
        with damage_reported(file.name):
            for magic, decompress in _COMPRESSIONS.items():
                if re.match(magic, head):
                    return self.expand(self._extract(file.name, partial(decompress, file.open())), depth + 1)
            if head[:4] in (b"PK\x03\x04", b"PK\x05\x06"):
                self._check_zip_directory(file)
                if not file.is_workbook():
                    return self.choose(file.name, _zip_entries(file), depth + 1)
            elif head[257:263] in (b"ustar\x00", b"ustar "):
                return self.choose(file.name, _tar_entries(file), depth + 1)
        if self.kind.only_known_files and not self.members_seen:
            raise NoSuchMemberError(f"{file.name} is not an archive.")
        return [file]

    def choose(self, name: str, entries: Iterator[tuple[str, Opener | None]], depth: int) -> list[Member]:
        openers = {}
        for path, opener in entries:
            self.members_seen += 1
            if self.members_seen > self.kind.limits.members:
                raise self._too_many_members(name)
            if opener is not None:
                if path in openers:
                    raise InputError(f"{name} holds two files named {printable(path)}. Keep one.")
                openers[path] = opener
        members = []
        for path in choose_members(name, list(openers), self.kind):
            inner_name = f"{printable(PurePosixPath(path).name)} in {name}"
            members += self.expand(self._extract(inner_name, openers[path]), depth)
        return members

    def _extract(self, name: str, opener: Opener) -> Member:
        start = end = self.scratch.seek(0, io.SEEK_END)
        with opener() as stream:
            while piece := stream.read(MB):
                self.scratch.seek(end)
                end += self.scratch.write(piece)
                if end > self.room:
                    raise unpacks_too_large(name, self.room)
        return Member(name, self.scratch, start, end - start)

    def _check_zip_directory(self, file: Member) -> None:
        """zipfile parses the whole directory on opening, so its size is checked in the end record first."""
        tail = file.tail()
        sizes = re.findall(
            rb"PK\x05\x06.{8}(?!\xff{4})(.{4})", tail[max(0, tail.rfind(b"PK\x05\x06")) :], re.S
        )
        sizes += re.findall(rb"PK\x06\x06.{36}(.{8}).{8}PK\x06\x07", tail, re.S)
        most = self.kind.limits.members * _ZIP_DIRECTORY_BYTES_A_MEMBER
        if any(int.from_bytes(size, "little") > most for size in sizes):
            raise self._too_many_members(file.name)

    def _too_many_members(self, name: str) -> InputError:
        return InputError(f"{name} holds more than the limit of {self.kind.limits.members:,} files.")


def _zip_entries(file: Member) -> Iterator[tuple[str, Opener | None]]:
    archive = zipfile.ZipFile(file.open())
    for entry in archive.infolist():
        path = entry.filename.replace("\\", "/")
        yield path, None if path.endswith("/") else partial(archive.open, entry)


def _tar_entries(file: Member) -> Iterator[tuple[str, Opener | None]]:
    archive = tarfile.TarFile(fileobj=file.open())
    for entry in archive:
        yield entry.name, partial(archive.extractfile, entry) if entry.isfile() else None
    # tarfile takes a cut between two members for the end, which would lose the later ones silently.
    if file.read(archive.offset, tarfile.BLOCKSIZE) != bytes(tarfile.BLOCKSIZE):
        raise tarfile.ReadError("no end marker")
