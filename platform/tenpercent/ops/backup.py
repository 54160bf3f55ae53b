"""One zip archive of the database at one moment, and of the files that it then refers to."""

import io
import json
import os
import shutil
import tempfile
import zipfile
import zlib
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.db import IntegrityError, transaction
from django.utils import timezone

from tenpercent import files
from tenpercent.ops import tables
from tenpercent.scratch import scratch_folder
from tenpercent_scoring.errors import InputError
from tenpercent_scoring.progress import Progress, silent

FORMAT = "tenpercent backup 1"
MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Contents:
    taken_at: str
    files: int
    missing: list[str]
    """Files that the database refers to, but that the storage had lost before the backup."""


def back_up(path: Path, progress: Progress = silent) -> Contents:
    if path.exists():
        raise InputError(f"{path} already exists, and is not overwritten.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    if not tables.latest_migrations():
        raise InputError(f"There is no site to back up in {settings.HOME}, or at DATABASE_URL.")
    # A temporary file is its owner's alone from the start, and gets its name only once it is whole.
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as out, scratch_folder() as folder:
            with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                manifest = _fill(archive, folder, progress)
            out.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
    return _contents(manifest)


def restore(path: Path, progress: Progress = silent) -> Contents:
    """The rows come last and in one transaction, so a restore that was cut short can be run again."""
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] != FORMAT:
                raise InputError(f"{path} is in the format {manifest['format']!r}, and not {FORMAT!r}.")
            migrations = [(app, name) for app, name in manifest["migrations"]]
            tables.require_empty()
            tables.migrate_to(migrations)
            for done, key in enumerate(manifest["files"]):
                progress(done / len(manifest["files"]), "Restoring files")
                with archive.open(f"files/{key}") as member:
                    files.put_back(key, member)
            with transaction.atomic():
                for table in tables.tables_at(migrations):
                    tables.load(table, io.TextIOWrapper(archive.open(_member(table)), "utf-8"))
                tables.go_on_from(manifest["last_ids"])
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, KeyError, ValueError, IntegrityError) as error:
        raise InputError(f"{path} is not a whole backup: {error}") from None
    call_command("migrate", verbosity=0, skip_checks=True)
    return _contents(manifest)


def _fill(archive: zipfile.ZipFile, folder: Path, progress: Progress) -> dict[str, Any]:
    """Files never change, but the site may delete one before it is copied. Then a later moment is taken."""
    copied: set[str] = set()
    gone: set[str] = set()
    while True:
        with tables.snapshot():
            taken_at, migrations = timezone.now(), tables.latest_migrations()
            every = tables.tables_at(migrations)
            (dumps, keys), last_ids = _dump_tables(every, folder), tables.last_ids(every)
        known_gone, wanted = len(gone), sorted(keys - copied - gone)
        for done, key in enumerate(wanted):
            progress(done / len(wanted), "Copying files")
            (copied if _copy(key, archive) else gone).add(key)
        if len(gone) == known_gone:
            break
    for name, dump in dumps.items():
        archive.write(dump, name)
    manifest = {
        "format": FORMAT,
        "taken_at": taken_at.isoformat(timespec="seconds"),
        "migrations": migrations,
        "last_ids": last_ids,
        "files": sorted(keys & copied),
        "missing": sorted(keys & gone),
    }
    archive.writestr(MANIFEST, json.dumps(manifest, indent=1))
    return manifest


def _dump_tables(every: list[tables.Table], folder: Path) -> tuple[dict[str, Path], set[str]]:
    dumps = {_member(table): folder / table._meta.db_table for table in every}
    for table in every:
        with dumps[_member(table)].open("w", encoding="utf-8") as out:
            tables.dump(table, out)
    return dumps, {key for table in every for key in tables.keys_in(table)}


def _copy(key: str, archive: zipfile.ZipFile) -> bool:
    try:
        stored = files.stream(key)
    except FileNotFoundError:
        return False
    # Not compressed: that would take most of the time, and predictions hardly shrink.
    with closing(stored), archive.open(zipfile.ZipInfo(f"files/{key}"), "w", force_zip64=True) as member:
        shutil.copyfileobj(stored, member, 1 << 20)
    return True


def _member(table: tables.Table) -> str:
    return f"tables/{table._meta.db_table}.jsonl"


def _contents(manifest: dict[str, Any]) -> Contents:
    return Contents(manifest["taken_at"], len(manifest["files"]), manifest["missing"])
