"""How much a file may hold. Each limit is far above real use, and bounds what a hostile file can cost."""

from dataclasses import dataclass

MB = 1_000_000
GB = 1_000 * MB

MAX_NESTING = 4
MAX_LINE_BYTES = MB
MAX_COLUMNS = 2_000
MAX_SHEET_CELLS = 20_000_000
MAX_JSON_DOCUMENT_BYTES = 64 * MB


@dataclass(frozen=True)
class Limits:
    file_bytes: int
    unpacked_bytes: int
    members: int
    rows: int
    expansion: int | None = None
    """How many times its own size a file may unpack to, where nothing else says what size to expect."""

    def unpacked_bytes_for(self, file_bytes: int) -> int:
        if self.expansion is None:
            return self.unpacked_bytes
        return min(self.unpacked_bytes, 64 * MB + self.expansion * file_bytes)


DATASET_LIMITS = Limits(
    file_bytes=64 * GB, unpacked_bytes=128 * GB, members=50_000, rows=2**31 - 1, expansion=100
)


def max_prediction_bytes(rows: int) -> int:
    """A plain row takes about 28 bytes; the wordiest that common tools write take about 150."""
    return 4 * MB + 256 * rows


def prediction_limits(rows: int) -> Limits:
    size = max_prediction_bytes(rows)
    return Limits(file_bytes=size, unpacked_bytes=size, members=2_000, rows=2 * rows + 100_000)
