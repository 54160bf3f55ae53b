"""Time and memory to sample a dataset and to compare two, and how small a part of one is still recognised.

Usage: python benchmarks/overlap.py [RATINGS]
"""

import sys
import time
import tracemalloc
from dataclasses import replace

import numpy as np
import pyarrow as pa

from tenpercent_scoring.ratings import Ratings, Scale
from tenpercent_scoring.splitting.overlap import sample_of, share_ratings

USERS, ITEMS = 480_189, 17_770


def random_ratings(count: int) -> Ratings:
    """Distinct pairs, in no order."""
    random = np.random.default_rng(0)
    pairs = random.permutation(count) * (USERS * ITEMS // count)
    return Ratings(
        users=(pairs // ITEMS).astype(np.int32),
        items=(pairs % ITEMS).astype(np.int32),
        user_ids=pa.array(map(str, range(USERS))),
        item_ids=pa.array(map(str, range(ITEMS))),
        values=random.integers(1, 6, count).astype(np.float64),
        scale=Scale(1, 5),
    )


def main() -> None:
    ratings = random_ratings(int(sys.argv[1]) if sys.argv[1:] else 100_480_507)
    started = time.perf_counter()
    sample = sample_of(ratings)
    seconds = time.perf_counter() - started
    tracemalloc.start()
    sample_of(ratings)
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    print(f"Sampling {len(ratings):,} ratings: {seconds:.1f} s, {megabytes:.0f} MB beside the ratings")
    for count in (1_000, 3_000, 10_000, 1_000_000):
        first = {name: getattr(ratings, name)[:count] for name in ("users", "items", "values")}
        part, started = sample_of(replace(ratings, **first)), time.perf_counter()
        is_recognised = share_ratings(part, sample)
        print(f"A part of {count:,}: recognised {is_recognised}, in {time.perf_counter() - started:.3f} s")


if __name__ == "__main__":
    main()
