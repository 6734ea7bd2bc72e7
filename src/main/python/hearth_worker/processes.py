"""Ends a process together with all that it has started."""

import contextlib
import os
import signal
from collections.abc import Iterator
from typing import NamedTuple


class _Process(NamedTuple):
    pid: int
    parent: int
    group: int


def kill_group(leader: int) -> None:
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def kill_tree(leader: int) -> None:
    """Kills a process group, and the groups that its members' descendants have moved to."""
    try:
        for group in _groups_below(leader):
            kill_group(group)
    finally:
        kill_group(leader)


def _groups_below(leader: int) -> set[int]:
    table = list(_from_proc() if os.path.exists("/proc/self/stat") else _from_ps())
    family = {leader}
    while added := {
        process.pid
        for process in table
        if process.pid not in family and (process.parent in family or process.group in family)
    }:
        family |= added
    # Only groups that a descendant leads, since a descendant may also have joined an unrelated one.
    return {process.group for process in table if process.group in family} - {leader}


def _from_proc() -> Iterator[_Process]:
    for name in filter(str.isdigit, os.listdir("/proc")):
        try:
            with open(f"/proc/{name}/stat", "rb", buffering=0) as stat:
                _state, parent, group, _ = stat.read(512).rpartition(b")")[2].split(maxsplit=3)
        except (OSError, ValueError):
            continue  # It has just ended.
        yield _Process(int(name), int(parent), int(group))


def _from_ps() -> Iterator[_Process]:
    with os.popen("/bin/ps -A -o pid= -o ppid= -o pgid=") as listing:
        for line in listing:
            yield _Process(*map(int, line.split()))
