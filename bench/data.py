"""The benchmark's inputs, each written when it is first needed."""

from functools import cached_property
from pathlib import Path

from bench import table
from bench.jobs import Orders, Scoring
from bench.table import Table


class Data:
    def __init__(self, folder: Path, rows: int) -> None:
        self._folder = folder
        self._rows = rows

    @cached_property
    def many_strings(self) -> Table:
        return table.write(self._folder / "many-strings", self._rows, distinct_names=1_000_000)

    @cached_property
    def few_strings(self) -> Table:
        return table.write(self._folder / "few-strings", self._rows, distinct_names=10_000)

    @cached_property
    def tenfold(self) -> Table:
        return self.many_strings.repeated(10, self._folder / "tenfold")

    @cached_property
    def scoring(self) -> Scoring:
        return Scoring(self.many_strings)

    @cached_property
    def orders(self) -> Orders:
        return Orders(self._folder / "orders", max(2, self._rows // 8))
