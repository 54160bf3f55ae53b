"""What small hostile files cost to read, for 5,646 qualifying rows, each in a fresh process. Linux only.

The seconds are processor time for the reading. The megabytes are the peak of the whole process.

Usage: python -m benchmarks.bombs [predictions] [catalogue] [roster]
"""

import multiprocessing
import re
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.scoring.bombs import BOMBS, HONEST, READERS

from tenpercent_scoring.errors import InputError


def measure(reader: str, name: str, file: Path) -> None:
    start, outcome = time.process_time(), "read"
    try:
        READERS[reader](file)
    except InputError as error:
        outcome = str(error).splitlines()[0][:70]
    seconds = time.process_time() - start
    [peak] = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    size = file.stat().st_size / 1e3
    print(f"{reader:12}{name:44}{size:7.1f} kB{seconds:6.2f} s{int(peak) * 1024 / 1e6:5.0f} MB  {outcome}")


def main() -> None:
    files = [(name, make, sys.argv[1:] or list(READERS)) for name, (make, _) in BOMBS.items()]
    files += [(name, make, ["predictions"]) for name, make in HONEST.items()]
    with TemporaryDirectory() as folder:
        file = Path(folder, "file")
        for name, make, readers in files:
            file.write_bytes(make())
            for reader in readers:
                process = multiprocessing.get_context("spawn").Process(
                    target=measure, args=(reader, name, file)
                )
                process.start()
                process.join()


if __name__ == "__main__":
    main()
