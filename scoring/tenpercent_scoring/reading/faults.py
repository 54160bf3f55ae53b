"""Counting the cells that cannot be used, so that one refusal tells of all of them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from tenpercent_scoring.errors import InputError
from tenpercent_scoring.reading.cells import as_written
from tenpercent_scoring.reading.table import Batch, Table
from tenpercent_scoring.wording import EXAMPLES, counted, printable, with_examples


@dataclass
class _Fault:
    advice: str
    count: int = 0
    examples: list[str] = field(default_factory=list)


class Faults:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._faults: dict[str, _Fault] = {}

    def add(
        self, batch: Batch, column: int, wrong: NDArray[np.bool_], problem: str, advice: str = ""
    ) -> None:
        if not wrong.any():
            return
        if as_written((cells := batch.columns[column])[:1]) is None:
            raise InputError(
                f"{self._table.name} holds {printable(str(cells.type))} in its column "
                f"{printable(self._table.labels[column])}, where there should be numbers or text."
            )
        fault, rows = self._faults.setdefault(problem, _Fault(advice)), np.flatnonzero(wrong)
        fault.count += len(rows)
        for row in rows[: EXAMPLES - len(fault.examples)].tolist():
            cell = cell_at(batch, column, row)
            fault.examples.append(f"{self._table.place(batch, row)}: {f'{cell!r}' if cell else 'empty'}")

    def refuse_rows(self, column: int, problems: Mapping[str, NDArray[np.bool_]]) -> None:
        """Refuse if any row of the whole table has one of the `problems`. It is read again for the lines."""
        if any(wrong.any() for wrong in problems.values()):
            start = 0
            for batch in self._table.batches([column]):
                for problem, wrong in problems.items():
                    self.add(batch, column, wrong[start : start + len(batch)], problem)
                start += len(batch)
            self.refuse_if_any()

    def refuse_if_any(self) -> None:
        messages = [
            with_examples(
                f"{self._table.name} has {counted(fault.count, 'row')} {problem}", fault.examples, fault.count
            )
            + f"\n{fault.advice}".rstrip()
            for problem, fault in self._faults.items()
        ]
        if messages:
            raise InputError("\n".join(messages))


def cell_at(batch: Batch, column: int, row: int) -> str:
    cell = batch.columns[column][row : row + 1]
    return printable(str(cell.type) if (text := as_written(cell)) is None else text[0].as_py())
