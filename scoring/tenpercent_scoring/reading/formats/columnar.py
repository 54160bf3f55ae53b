"""Parquet and numpy's .npy."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from tokenize import TokenError
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tenpercent_scoring.errors import InputError
from tenpercent_scoring.keys import blocks
from tenpercent_scoring.limits import MAX_COLUMNS, MB
from tenpercent_scoring.reading.containers import Member, unpacks_too_large
from tenpercent_scoring.reading.kinds import Kind
from tenpercent_scoring.reading.table import Batch, Table

_PARQUET_BATCH_ROWS = 200_000
_MOST_TEXT_IN_A_BATCH = 400 * MB
_TEXT_TYPES = (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())


@contextmanager
def _damage_reported(name: str, format_name: str) -> Iterator[None]:
    try:
        yield
    except (
        pa.ArrowException,
        OSError,
        ValueError,
        TypeError,
        KeyError,
        AttributeError,
        OverflowError,
        SyntaxError,
        TokenError,
    ) as error:
        if getattr(error, "errno", None):
            raise
        raise InputError(f"{name} is a damaged or truncated {format_name} file.") from error


def read_parquet(member: Member, kind: Kind) -> Table:
    import pyarrow.parquet

    with _damage_reported(member.name, "Parquet"):
        file = pyarrow.parquet.ParquetFile(member.open())
        header, metadata = file.schema_arrow.names, file.metadata
        index = _range_index(file.schema_arrow)
        size = sum(metadata.row_group(n).total_byte_size for n in range(metadata.num_row_groups))
    room = kind.limits.unpacked_bytes_for(member.size)
    too_large = unpacks_too_large(member.name, room)
    if size > room:
        raise too_large
    if not 0 < len(header) <= MAX_COLUMNS:
        raise InputError(f"{member.name} has {len(header):,} columns, where the limit is {MAX_COLUMNS:,}.")

    def plain(column: pa.Array) -> pa.Array:
        column.validate(full=True)
        if not pa.types.is_dictionary(column.type):
            return column
        # One long text that every row refers to is small on disk, and boundless once spelled out.
        lengths = pc.binary_length(column.dictionary).take(column.indices)
        if (pc.sum(lengths).as_py() or 0) > min(room, _MOST_TEXT_IN_A_BATCH):
            raise too_large
        return column.dictionary_decode()

    def batches(columns: Sequence[int]) -> Iterator[Batch]:
        stored = [n for n in columns if n < len(header)]
        names, done = [header[n] for n in stored], 0
        with _damage_reported(member.name, "Parquet"):
            texts = [field.name for field in file.schema_arrow if field.type in _TEXT_TYPES]
            reader = pyarrow.parquet.ParquetFile(member.open(), read_dictionary=texts, pre_buffer=False)
            for batch in reader.iter_batches(_PARQUET_BATCH_ROWS, columns=names, use_threads=False):
                arrays = {n: plain(batch[header[n]]) for n in stored}
                rows = np.arange(done + 1, done + len(batch) + 1)
                if index:
                    arrays[len(header)] = pa.array(index.start + (rows - 1) * index.step)
                done += len(batch)
                yield Batch(arrays, rows, member.name, "row", done / max(done, metadata.num_rows, 1))

    labels = [*header, index.name] if index else header
    return Table(member.name, labels, len(labels), batches)


class _RangeIndex(NamedTuple):
    name: str
    start: int
    step: int


def _range_index(schema: pa.Schema) -> _RangeIndex | None:
    """pandas stores an evenly spaced index as a note, not as a column. Its default one says nothing."""
    for note in (schema.pandas_metadata or {}).get("index_columns", []):
        if isinstance(note, dict):
            index = _RangeIndex(str(note["name"] or "index"), int(note["start"]), int(note["step"]))
            return None if index == ("index", 0, 1) else index
    return None


def read_npy(member: Member) -> Table:
    stream = member.open()
    with _damage_reported(member.name, ".npy"):
        version_1 = np.lib.format.read_magic(stream) == (1, 0)
        read_header = (
            np.lib.format.read_array_header_1_0 if version_1 else np.lib.format.read_array_header_2_0
        )
        shape, _, dtype = read_header(stream)
        if dtype.hasobject:
            raise InputError(
                f"{member.name} holds pickled objects, which are never opened. Save plain numbers."
            )
        if min(shape, default=0) < 0 or not dtype.itemsize or math.prod(shape) * dtype.itemsize > member.size:
            raise ValueError("the header promises more than there is")
        array = np.atleast_1d(np.lib.format.read_array(member.open(), allow_pickle=False))
    header = list(dtype.names) if dtype.names else None
    if array.ndim == 2 and len(array) <= 3 and array.shape[1] > 3 * len(array):
        array = array.T
    if array.ndim > 2 or math.prod(array.shape[1:]) > MAX_COLUMNS or not array.size:
        raise InputError(f"{member.name} has the shape {shape}, and not one row for each pair.")
    columns = [array[name] for name in header] if header else list(array.reshape(len(array), -1).T)
    if any(column.ndim != 1 or column.dtype.kind not in "iufU" for column in columns):
        raise InputError(f"{member.name} holds something other than real numbers or text.")

    def batches(_: Sequence[int]) -> Iterator[Batch]:
        for block in blocks(len(array)):
            with _damage_reported(member.name, ".npy"):
                arrays = [
                    pa.array(column[block].astype(column.dtype.newbyteorder("="))) for column in columns
                ]
            yield Batch(dict(enumerate(arrays)), np.arange(block.start, block.stop) + 1, member.name, "row")

    return Table(member.name, header, len(columns), batches)
