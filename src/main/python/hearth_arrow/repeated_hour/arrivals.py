"""Remembers on which pass each repeated local time reached a pandas function.

A `datetime64` column has no room for that, so a result is traced back to its argument: by its row
if the function kept the rows' labels, and otherwise by its value.
"""

from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

_MOST_UNSEARCHED = 2_000_000


class Arrival(NamedTuple):
    column: str | None
    local_time: int
    first_pass: bool


class Column(NamedTuple):
    """One batch's instants, as NumPy reads them. Nested ones have no row of their own."""

    name: str | None
    zone: str
    instants: Any
    nested: bool = False


class Result(NamedTuple):
    """An ambiguous time in a result. `row` is its index label, unreliable if `renumbered`."""

    local_time: int
    column: Hashable = None
    row: Hashable = None
    rows: int = 0
    renumbered: bool = True


class Input:
    """What a function has read between two of its results.

    Few results lie in a repeated hour, so the arguments are searched only when one does, or when
    they have piled up.
    """

    def __init__(self) -> None:
        self.by_row: dict[Hashable, list[Arrival]] = {}
        self.by_time: set[tuple[int, bool]] = set()
        self.batch_sizes: set[int] = set()
        self._unsearched: list[Column] = []
        self._unsearched_values = 0

    def add(self, column: Column) -> None:
        self._unsearched.append(column)
        self._unsearched_values += len(column.instants)
        if self._unsearched_values > _MOST_UNSEARCHED:
            self.search()

    def search(self) -> None:
        for column in self._unsearched:
            for row, local_time, first_pass in _repeated_times(column):
                self.by_time.add((local_time, first_pass))
                if not column.nested:
                    arrival = Arrival(column.name, local_time, first_pass)
                    self.by_row.setdefault(row, []).append(arrival)
                    self.batch_sizes.add(len(column.instants))
        self._unsearched.clear()
        self._unsearched_values = 0

    def in_row(self, result: Result) -> list[Arrival]:
        labels_hold = not result.renumbered or result.rows in self.batch_sizes
        return self.by_row.get(result.row, []) if labels_hold else []

    def unchanged(self, result: Result, any_column: bool) -> set[bool]:
        same = [one for one in self.in_row(result) if one.local_time == result.local_time]
        return _in_column(result, same) or (_passes(same) if any_column else set())


class Arrivals:
    """The ambiguous local times that reached one task's function.

    `row_for_row` says that each result stands for the argument in its row, `reads_ahead` that the
    function may answer one input after it has read the next, and `keeps_values` that it may answer
    a row with a value that it kept from another.
    """

    def __init__(
        self, row_for_row: bool = False, reads_ahead: bool = True, keeps_values: bool = False
    ) -> None:
        self._row_for_row = row_for_row
        self._reads_ahead = reads_ahead
        self._keeps_values = keeps_values
        self._latest = Input()
        self._earlier = Input()
        self._answered = False

    def reading(self) -> Input:
        if self._answered:
            self._earlier = self._latest if self._reads_ahead else Input()
            self._latest = Input()
            self._answered = False
        return self._latest

    def answering(self) -> None:
        self._answered = True

    def is_first_pass(self, result: Result) -> bool | None:
        """Which pass a result means, or None if it cannot be traced to any argument."""
        latest, earlier = self._latest, self._earlier
        latest.search()
        earlier.search()
        in_row = latest.in_row(result)
        own_row = _in_column(result, in_row) or _passes(in_row)
        if self._row_for_row and result.row is not None:
            passes = (
                latest.unchanged(result, any_column=True)
                or own_row
                or _with_value(result, latest.by_time)
            )
        elif self._keeps_values:
            passes = (
                latest.unchanged(result, any_column=True)
                or _with_value(result, latest.by_time)
                or _with_value(result, earlier.by_time)
                or own_row
            )
        else:
            # A frame's new column may be a copy of another one, or that column shifted.
            any_column = result.column is None
            passes = (
                latest.unchanged(result, any_column)
                or earlier.unchanged(result, any_column)
                or _with_value(result, latest.by_time) | own_row
                or _with_value(result, earlier.by_time)
            )
        if len(passes) > 1:
            raise ValueError(
                "A pandas function returned a timestamp in the hour that is repeated when clocks "
                "go back. Its arguments lay in both passes of that hour, and nothing tells which "
                "is meant. Keep the index and the names, return timestamps with a time zone, or "
                "set spark.sql.session.timeZone to UTC."
            )
        return next(iter(passes), None)


def microseconds(times: Any) -> Any:
    """The microseconds since 1970 of a NumPy `datetime64`, or of an array of them."""
    return times.astype("datetime64[us]").view("int64").tolist()


def _repeated_times(column: Column) -> Iterable[tuple[int, int, bool]]:
    """The row, the local time and the pass of each instant in a repeated hour."""
    import numpy as np
    import pandas as pd

    instants = pd.DatetimeIndex(np.asarray(column.instants, "datetime64[us]"), tz="UTC")
    local = instants.tz_convert(column.zone).tz_localize(None)
    rows = np.flatnonzero(local.tz_localize(column.zone, ambiguous="NaT").isna() & local.notna())
    repeated = local[rows]
    first_passes = repeated.tz_localize(column.zone, ambiguous=True) == instants[rows]
    return zip(rows.tolist(), microseconds(repeated.to_numpy()), first_passes.tolist(), strict=True)


def _passes(arrivals: Iterable[Arrival]) -> set[bool]:
    return {arrival.first_pass for arrival in arrivals}


def _in_column(result: Result, arrivals: Iterable[Arrival]) -> set[bool]:
    return _passes(one for one in arrivals if one.column == result.column)


def _with_value(result: Result, seen: set[tuple[int, bool]]) -> set[bool]:
    return {first_pass for first_pass in (True, False) if (result.local_time, first_pass) in seen}
