"""Checks that operations on tables are linearizable: that one serial order explains them all.

A state maps each table's name to its sorted rows, and a row is (id, partition).
"""

from dataclasses import dataclass
from enum import Enum


class Kind(Enum):
    READ = "read"
    CREATE = "create"
    APPEND = "append"
    APPEND_OR_CREATE = "append or create"
    OVERWRITE = "overwrite"
    OVERWRITE_OR_CREATE = "overwrite or create"
    OVERWRITE_PARTITIONS = "overwrite partitions"
    TRUNCATE = "truncate"
    DROP = "drop"
    RENAME = "rename"


class Outcome(Enum):
    DONE = "acknowledged"
    UNKNOWN = "happened wholly or not at all"
    FAILED = "did not happen"
    NOT_FOUND = "found no table"
    EXISTS = "found the name taken"
    CHANGED = "met another's change"
    FILE_GONE = "found its files replaced"


@dataclass(eq=False)
class Operation:
    kind: Kind
    table: str
    start: float
    end: float
    outcome: Outcome = Outcome.DONE
    rows: tuple = ()
    """What it wrote, or what it read."""
    new_name: str | None = None
    partition: int | None = None
    """The only one that a read asked for."""
    note: str = ""

    @property
    def tables(self):
        return {self.table, self.new_name} - {None}

    @property
    def may_have_changed(self):
        return self.kind is not Kind.READ and self.outcome in (Outcome.DONE, Outcome.UNKNOWN)

    def __str__(self):
        what = " ".join(filter(None, [self.kind.value, self.table, self.new_name]))
        what += "" if self.partition is None else f" where p = {self.partition}"
        times = f"{self.start:7.3f} to {self.end:7.3f}"
        return f"{times} {what} {_show(self.rows)}: {self.outcome.value} ({self.note})"


def problem(state, operations):
    """Says why no serial order that starts from `state` explains the operations, or gives None."""
    found = _unprovoked_conflict(operations) or _dead_end(state, operations)
    if found is None:
        return None
    history = sorted(operations, key=lambda one: one.start)
    return "\n".join(
        [found, "At first (rows are id/partition):", *_lines(state), "All:", *_indent(history)]
    )


def _after(state, operation):
    """The state after the operation has succeeded, or None if it cannot in this one."""
    kind, name, rows = operation.kind, operation.table, operation.rows
    old = state.get(name)
    if old is None and kind is Kind.DROP:
        return state  # Spark reports no error if the table vanishes after its own check.
    if old is None:
        creates = kind in (Kind.CREATE, Kind.APPEND_OR_CREATE, Kind.OVERWRITE_OR_CREATE)
        return {**state, name: tuple(sorted(rows))} if creates else None
    others = {key: value for key, value in state.items() if key != name}
    match kind:
        case Kind.READ:
            wanted = [row for row in old if operation.partition in (None, row[1])]
            return state if sorted(rows) == wanted else None
        case Kind.CREATE:
            return None
        case Kind.DROP:
            return others
        case Kind.RENAME:
            return None if operation.new_name in state else {**others, operation.new_name: old}
        case Kind.APPEND | Kind.APPEND_OR_CREATE:
            kept = old
        case Kind.OVERWRITE_PARTITIONS:
            kept = [row for row in old if row[1] not in {partition for _, partition in rows}]
        case _:
            kept = ()
    return {**others, name: tuple(sorted([*kept, *rows]))}


def _successors(state, operation):
    """The states that the operation can leave, given how it ended. An error is a reading too."""
    match operation.outcome:
        case Outcome.DONE:
            return [one for one in [_after(state, operation)] if one is not None]
        case Outcome.UNKNOWN:
            return [one for one in [state, _after(state, operation)] if one is not None]
        case Outcome.NOT_FOUND:
            return [] if operation.table in state else [state]
        case Outcome.EXISTS:
            return [state] if (operation.new_name or operation.table) in state else []
    return [state]


def _dead_end(first, operations):
    """Searches the orders depth first, and visits each set of operations once for each state."""
    stack, seen, longest = [((), first)], set(), ((), first)
    while stack:
        order, state = stack.pop()
        if len(order) == len(operations):
            return None
        if len(order) > len(longest[0]):
            longest = order, state
        for operation in _next(operations, order):
            for after in _successors(state, operation):
                key = frozenset((*order, operation)), frozenset(after.items())
                if key not in seen:
                    seen.add(key)
                    stack.append(((*order, operation), after))
    order, state = longest
    return "\n".join(
        [
            "No serial order fits. None of these can come next:",
            *_indent(_next(operations, order)),
            "in this state:",
            *_lines(state),
            "which the longest order that fits leaves:",
            *_indent(order),
        ]
    )


def _next(operations, order):
    """Those that real time allows next: none of the others had ended when they started."""
    left = [one for one in operations if one not in order]
    first_end = min(one.end for one in left)
    return [one for one in left if one.start <= first_end]


def _unprovoked_conflict(operations):
    """A conflict needs a change at the same time. Without one, the error hides a stale cache."""
    for one in operations:
        if one.outcome in (Outcome.CHANGED, Outcome.FILE_GONE) and not any(
            _disturbs(other, one) for other in operations
        ):
            return f"Nothing changed the table while this ran:\n  {one}"
    return None


def _disturbs(other, one):
    overlaps = other.start <= one.end and one.start <= other.end
    # An append removes no file and fails no writer, but a read may meet its commit.
    harms = other.kind is not Kind.APPEND or (one.kind, one.outcome) == (Kind.READ, Outcome.CHANGED)
    return overlaps and harms and other.may_have_changed and one.tables & other.tables


def _show(rows):
    return f"[{' '.join(f'{number}/{partition}' for number, partition in sorted(rows))}]"


def _lines(state):
    return [f"  {name} {_show(rows)}" for name, rows in sorted(state.items())] or ["  no table"]


def _indent(operations):
    return [f"  {one}" for one in operations]
