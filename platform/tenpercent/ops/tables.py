"""The database as lines of JSON, which read the same on SQLite and PostgreSQL.

The models are those of the migrations that were applied, not today's. So a later version loads an earlier
one's rows as they were, and then migrates them.
"""

import json
from base64 import b64encode
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import date
from itertools import islice
from typing import IO, Any

from django.core.management.color import no_style
from django.db import connection, models
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from tenpercent_scoring.errors import InputError

Migration = tuple[str, str]
Table = type[models.Model]

BATCH = 2000
REBUILT_APPS = ("auth", "contenttypes", "sessions")
"""Django refills the first two when it migrates, and people can sign in again."""


@contextmanager
def snapshot() -> Iterator[None]:
    """Reads inside see one moment, and hold up no writer. On SQLite, `atomic` would lock writers out."""
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
            cursor.execute("SET LOCAL idle_in_transaction_session_timeout = 0")
        else:
            cursor.execute("BEGIN DEFERRED")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def latest_migrations() -> list[Migration]:
    """The last one that was applied of each app."""
    loader = MigrationLoader(connection)
    _require_known(loader, loader.applied_migrations)
    return sorted(dict(sorted(loader.applied_migrations)).items())


def tables_at(migrations: list[Migration]) -> list[Table]:
    apps = MigrationLoader(None).project_state(migrations).apps if migrations else None
    every = apps.get_models(include_auto_created=True) if apps else []
    return [table for table in every if table._meta.app_label not in REBUILT_APPS]


def require_empty() -> None:
    if any(table._base_manager.exists() for table in tables_at(latest_migrations())):
        raise InputError(
            "This installation already holds data. Restore into a new TENPERCENT_HOME, or an empty database."
        )


def migrate_to(migrations: list[Migration]) -> None:
    executor = MigrationExecutor(connection)
    _require_known(executor.loader, migrations)
    executor.migrate(migrations)


def dump(table: Table, out: IO[str]) -> None:
    columns = [field.attname for field in table._meta.concrete_fields]
    for row in table._base_manager.order_by("pk").values_list(*columns).iterator(BATCH):
        out.write(json.dumps(dict(zip(columns, row, strict=True)), default=_as_text) + "\n")


def load(table: Table, lines: Iterator[str]) -> None:
    """In plain SQL: `bulk_create` would stamp some rows with the present time."""
    fields, quote = table._meta.concrete_fields, connection.ops.quote_name
    columns, slots = ", ".join(quote(str(field.column)) for field in fields), ", ".join(["%s"] * len(fields))
    insert = f"INSERT INTO {quote(table._meta.db_table)} ({columns}) VALUES ({slots})"

    def values(row: dict[str, Any]) -> list[Any]:
        return [field.get_db_prep_save(field.to_python(row[field.attname]), connection) for field in fields]

    with connection.cursor() as cursor:
        while batch := [values(json.loads(line)) for line in islice(lines, BATCH)]:
            cursor.executemany(insert, batch)
        for statement in connection.ops.sequence_reset_sql(no_style(), [table]):
            cursor.execute(statement)


def _as_text(value: object) -> str:
    # Django's encoder cuts times to the millisecond, which could change who wins a tie.
    if isinstance(value, date):
        return value.isoformat()
    return b64encode(value).decode() if isinstance(value, bytes | memoryview) else str(value)


def _require_known(loader: MigrationLoader, migrations: Iterable[Migration]) -> None:
    if unknown := sorted(set(migrations) - loader.graph.nodes.keys()):
        raise InputError(
            f"This data is from a later version, with {'.'.join(unknown[0])}. Upgrade tenpercent."
        )
