from tenpercent_scoring.ratings import Pairs
from tenpercent_scoring.reading.ratings import frame, pair_fields


def read_pairs(source, *, name=None) -> Pairs:
    return Pairs(**pair_fields(frame(source)))
