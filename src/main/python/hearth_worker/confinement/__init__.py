"""Has the kernel confine this process, and all that it starts. That needs no privilege.

The places come as lines, each of a letter and a path:

    r   a file or a folder to read
    p   the prefix of a Python, whose programs and libraries may be read
    w   a granted folder to write, which the JVM may read
    h   the home, which the JVM reads too
    t   the folder for temporary files
"""

import functools
import os
from collections.abc import Callable, Iterator
from typing import Any

from hearth_worker.confinement import kernel, landlock, places, seccomp

VARIABLE = "PYTHON_WORKER_FACTORY_CONFINES"
"""Brings the places from the JVM. No user's code sees it."""

_OWN_FOLDERS = "PYTHON_WORKER_FACTORY_OWN_FOLDERS"


def problem() -> str:
    """Why this machine cannot confine a process, or "" if it can."""
    if not kernel.is_known():
        return "Confinement needs Linux on x86-64 or ARM64."
    if (abi := landlock.abi()) < landlock.LEAST_ABI:
        found = f"version {abi}" if abi else "none, or a container's seccomp profile blocks it"
        return (
            f"Confinement needs version {landlock.LEAST_ABI} of Landlock, which came with "
            f"Linux 6.12. This kernel has {found}."
        )
    return ""


def confine(lines: str) -> None:
    """Raises unless the process is confined afterwards. It must have a single thread."""
    if reason := problem():
        raise RuntimeError(reason)
    if len(os.listdir("/proc/self/task")) > 1:
        raise RuntimeError("Other threads run already, and Landlock would not confine them.")
    abi = landlock.abi()
    kernel.drop_privileges()
    landlock.restrict(abi, _rules(lines))
    seccomp.restrict(unix_sockets=abi >= landlock.UNIX_SOCKETS_ABI)
    os.environ[_OWN_FOLDERS] = "\n".join(one[1:] for one in lines.split("\n") if one[0] in "htw")


def variables_for_exec() -> dict[bytes, bytes]:
    """What a program that this confined process becomes needs for `explain_refusals`."""
    return {os.fsencode(_OWN_FOLDERS): os.environb[os.fsencode(_OWN_FOLDERS)]}


def explain_refusals() -> None:
    """Makes Python raise where the seccomp filter only pretends, for files that are not own.

    This protects nothing. It keeps a program from believing that it has changed such a file.
    """
    if (folders := os.environ.pop(_OWN_FOLDERS, None)) is None:
        return
    own = tuple(os.path.join(os.path.realpath(one), "") for one in folders.split("\n"))
    for name in ("chmod", "chown", "utime"):
        setattr(os, name, _only_in(own, getattr(os, name)))


def _only_in(folders: tuple[str, ...], stock: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(stock)
    def pretend(path: Any, *_: Any, **named: Any) -> None:
        if not isinstance(path, int) and named.get("dir_fd") is None:
            real = os.path.realpath(os.fsdecode(path), strict=True)
            if not os.path.join(real, "").startswith((*folders, places.SHARED_MEMORY)):
                raise PermissionError(1, os.strerror(1), path)

    return pretend


def _rules(lines: str) -> Iterator[tuple[str, int]]:
    yield from ((device, landlock.DEVICE) for device in places.devices())
    yield places.SHARED_MEMORY, landlock.UNLISTED
    rights = {"r": landlock.READ, "w": landlock.WRITE, "h": landlock.HOME, "t": landlock.TEMPORARY}
    for line in lines.split("\n"):
        if line[0] == "p":
            yield from ((folder, landlock.READ) for folder in places.inside(line[1:]))
        else:
            yield line[1:], rights[line[0]]
