"""The soak's checker accepts what a serial order explains, and nothing else."""

import pytest

from tables.serial_order import Kind, Operation, Outcome, problem

OLD, NEW, MORE = ((1, 0), (2, 1)), ((3, 0), (4, 0)), ((5, 1),)


def write(kind, start, end, rows=NEW, outcome=Outcome.DONE):
    return Operation(kind, "t", start, end, outcome, rows)


def read(start, end, rows=(), outcome=Outcome.DONE, table="t"):
    return Operation(Kind.READ, table, start, end, outcome, rows)


APPENDS = [write(Kind.APPEND, 0, 2), write(Kind.APPEND, 1, 3, MORE)]
OVERWRITE = write(Kind.OVERWRITE, 0, 5)
KILLED = write(Kind.OVERWRITE, 0, 5, outcome=Outcome.UNKNOWN)
RENAME = Operation(Kind.RENAME, "t", 0, 5, new_name="u")

SERIAL = {
    "appends at once": [*APPENDS, read(4, 5, OLD + NEW + MORE)],
    "the later append first": [*APPENDS, read(1, 1.5, OLD + MORE)],
    "old rows, then new": [OVERWRITE, read(1, 2, OLD), read(3, 4, NEW)],
    "a killed write that happened": [KILLED, read(6, 7, NEW)],
    "a killed write that did not": [KILLED, read(6, 7, OLD)],
    "one partition replaced": [write(Kind.OVERWRITE_PARTITIONS, 0, 1), read(2, 3, OLD[1:] + NEW)],
    "an append just before a rename": [
        RENAME,
        write(Kind.APPEND, 1, 6),
        read(7, 8, OLD + NEW, table="u"),
        read(7, 8, outcome=Outcome.NOT_FOUND),
    ],
    "files replaced under a read": [OVERWRITE, read(1, 2, outcome=Outcome.FILE_GONE)],
}
NOT_SERIAL = {
    "a lost row": [*APPENDS, read(4, 5, OLD + NEW[1:] + MORE)],
    "a row twice": [*APPENDS, read(4, 5, OLD + NEW + MORE + MORE)],
    "a mix": [OVERWRITE, read(1, 2, OLD[1:] + NEW)],
    "nothing": [OVERWRITE, read(1, 2, ())],
    "no table": [OVERWRITE, read(1, 2, outcome=Outcome.NOT_FOUND)],
    "a stale read": [OVERWRITE, read(6, 7, OLD)],
    "new rows, then old": [OVERWRITE, read(1, 2, NEW), read(3, 4, OLD)],
    "half of a killed write": [KILLED, read(6, 7, NEW[:1])],
    "a failed write's rows": [write(Kind.APPEND, 0, 1, NEW, Outcome.FAILED), read(2, 3, OLD + NEW)],
    "an append lost to a rename": [RENAME, write(Kind.APPEND, 1, 6), read(7, 8, OLD, table="u")],
    "a table created twice": [write(Kind.CREATE, 0, 1)],
    "a free name that is taken": [Operation(Kind.CREATE, "u", 0, 1, Outcome.EXISTS)],
    "a stale listing of files": [OVERWRITE, read(6, 7, outcome=Outcome.FILE_GONE)],
    "an append that fails another": [APPENDS[0], write(Kind.APPEND, 1, 3, MORE, Outcome.CHANGED)],
}


@pytest.mark.parametrize("case", SERIAL)
def test_accepts(case):
    assert problem({"t": OLD}, SERIAL[case]) is None


@pytest.mark.parametrize("case", NOT_SERIAL)
def test_rejects(case):
    assert problem({"t": OLD}, NOT_SERIAL[case])
