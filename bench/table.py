"""The Parquet table that the table workloads read, and the answers that they must give."""

import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

NUMBERS = ("price", "a", "b", "c", "d")
STRINGS = ("name", "city")
_FILES = 2
CITIES = ("Oslo", "Lima", "Accra", "Hanoi", "Quito", "Vilnius", "Nairobi", "Montevideo")


@dataclass(frozen=True)
class Table:
    folder: Path
    rows: int
    sums: tuple[float, ...]
    """Of `id + 1`, then of each of NUMBERS."""
    longest: tuple[int, ...]
    """Of each of STRINGS, in bytes."""
    name_bytes: int

    def repeated(self, times: int, folder: Path) -> "Table":
        """The same rows several times over, as links to the same files."""
        folder.mkdir()
        for file in self.folder.iterdir():
            for copy in range(times):
                os.link(file, folder / f"{copy}-{file.name}")
        sums = tuple(total * times for total in self.sums)
        return Table(folder, self.rows * times, sums, self.longest, self.name_bytes * times)


def write(folder: Path, rows: int, distinct_names: int) -> Table:
    """Writes the same table on every run. Its answers are computed by PyArrow, not by an engine."""
    random = np.random.default_rng(1)
    names = pa.array([f"user-{number}" for number in range(distinct_names)])
    table = pa.table(
        {
            "id": np.arange(rows, dtype=np.int64),
            # Quarters add up exactly, in any order.
            "price": random.integers(0, 40_000, rows) / 4,
            "name": names.take(random.integers(0, len(names), rows)),
            "city": pa.array(CITIES).take(random.integers(0, len(CITIES), rows)),
            "a": random.integers(0, 10, rows),
            "b": random.integers(0, 1_000, rows),
            "c": random.integers(0, 100_000, rows),
            "d": random.integers(0, 10_000_000, rows),
        }
    )
    folder.mkdir(parents=True)
    share = -(-rows // _FILES)
    for index in range(_FILES):
        pq.write_table(table.slice(index * share, share), folder / f"part-{index}.parquet")
    return Table(
        folder,
        rows,
        sums=(rows * (rows + 1) // 2, *(pc.sum(table[name]).as_py() for name in NUMBERS)),
        longest=tuple(pc.max(pc.binary_length(table[name])).as_py() for name in STRINGS),
        name_bytes=pc.sum(pc.binary_length(table["name"])).as_py(),
    )
