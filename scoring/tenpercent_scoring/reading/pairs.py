from tenpercent_scoring.ratings import Pairs
from tenpercent_scoring.reading.collecting import PairCollector
from tenpercent_scoring.reading.columns import assign_roles
from tenpercent_scoring.reading.containers import Source
from tenpercent_scoring.reading.kinds import PAIRS
from tenpercent_scoring.reading.opening import open_table
from tenpercent_scoring.reading.options import GUESS_EVERYTHING, ReadOptions


def read_pairs(source: Source, *, name: str | None = None, options: ReadOptions = GUESS_EVERYTHING) -> Pairs:
    """Every row, in the file's order, repeats included. A rating column is never read."""
    chosen = {role: column for role, column in options.columns.items() if role in ("user", "item", "time")}
    with open_table(source, name, PAIRS) as table:
        columns = assign_roles(table, PAIRS, chosen).columns
        collector = PairCollector(table, columns, options.date_order)
        for batch in table.batches(list(columns.values())):
            collector.add(batch)
        return collector.finish()
