"""Landlock, which limits the files and the processes that a process can reach."""

import os
import stat
import struct
from collections.abc import Iterable

from hearth_worker.confinement import kernel

LEAST_ABI = 6
"""The first that keeps signals and abstract sockets among the confined processes."""

UNIX_SOCKETS_ABI = 9
"""The first that limits which Unix sockets a process can connect to by their paths."""

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
_SCOPES = 0b11  # Abstract sockets, and signals.

(
    _EXECUTE,
    _WRITE_FILE,
    _READ_FILE,
    _READ_DIR,
    _REMOVE_DIR,
    _REMOVE_FILE,
    _MAKE_CHAR,
    _MAKE_DIR,
    _MAKE_REG,
    _MAKE_SOCK,
    _MAKE_FIFO,
    _MAKE_BLOCK,
    _MAKE_SYM,
    _REFER,
    _TRUNCATE,
    _IOCTL_DEV,
    _RESOLVE_UNIX,
) = (1 << bit for bit in range(17))

_OF_FILES = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE | _IOCTL_DEV | _RESOLVE_UNIX
_CHANGE_FILES = _WRITE_FILE | _TRUNCATE | _MAKE_REG | _REMOVE_FILE

READ = _EXECUTE | _READ_FILE | _READ_DIR
DEVICE = _READ_FILE | _READ_DIR | _WRITE_FILE | _TRUNCATE | _IOCTL_DEV

UNLISTED = _READ_FILE | _CHANGE_FILES
"""For a folder that all users share. Only its maker knows a file's random name."""

_OWN = READ | _CHANGE_FILES | _MAKE_DIR | _REMOVE_DIR | _REFER | _RESOLVE_UNIX

TEMPORARY = _OWN | _MAKE_SYM | _MAKE_SOCK | _MAKE_FIFO

HOME = _OWN | _MAKE_BLOCK
"""The JVM would follow a link here, and wait for ever on a FIFO, so neither can be made.

Nor can one arrive inside a temporary folder, because Landlock refuses a move that would gain a
right. That is the only purpose of _MAKE_BLOCK, which is of no use without a capability.
"""

WRITE = HOME & ~(READ | _RESOLVE_UNIX | _REFER)
"""For a granted folder. Reading it is a right of its own.

Nothing is linked or moved out of it, since a hard link in a home would outlive the grant.
"""


def abi() -> int:
    """The kernel's version of Landlock, or 0."""
    try:
        return kernel.call("syscall", _CREATE_RULESET, None, 0, _ASK_VERSION)
    except OSError:
        return 0


def restrict(version: int, rules: Iterable[tuple[str, int]]) -> None:
    """Leaves the calling thread these rights on these paths, and none on any other."""
    handled = (_RESOLVE_UNIX << 1 if version >= UNIX_SOCKETS_ABI else _RESOLVE_UNIX) - 1
    attributes = struct.pack("QQQ", handled, 0, _SCOPES)
    ruleset = kernel.call("syscall", _CREATE_RULESET, attributes, len(attributes), 0)
    try:
        for path, rights in rules:
            _allow(ruleset, path, rights & handled)
        kernel.call("syscall", _RESTRICT_SELF, ruleset, 0)
    finally:
        os.close(ruleset)


def _allow(ruleset: int, path: str, rights: int) -> None:
    try:
        place = os.open(path, os.O_PATH)
    except (FileNotFoundError, NotADirectoryError, PermissionError):
        return
    try:
        if not stat.S_ISDIR(os.fstat(place).st_mode):
            rights &= _OF_FILES
        rule = struct.pack("=Qi", rights, place)
        kernel.call("syscall", _ADD_RULE, ruleset, _PATH_BENEATH, rule, 0)
    finally:
        os.close(place)
