"""Calls the kernel through ctypes, which every interpreter has."""

import ctypes
import os
import sys
from typing import Any

_SET_NO_NEW_PRIVS = 38
_CAPABILITIES_V3 = 0x20080522

_libc = ctypes.CDLL(None, use_errno=True)


def is_known() -> bool:
    """Whether the numbers of system calls in this package hold for this process."""
    is_64_bit = sys.maxsize > 1 << 32
    return sys.platform == "linux" and is_64_bit and os.uname().machine in ("x86_64", "aarch64")


def call(function: str, *arguments: Any) -> int:
    """Calls the C library, and raises the system's error for a negative result."""
    # The functions are variadic, and a plain int would fill only half a register.
    wide = [ctypes.c_long(one) if isinstance(one, int) else one for one in arguments]
    result: int = getattr(_libc, function)(*wide)
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{function} {arguments[0]}: {os.strerror(number)}")
    return result


def drop_privileges() -> None:
    """With its capabilities, root could still read another process's variables."""
    call("prctl", _SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    call("capset", (ctypes.c_uint32 * 2)(_CAPABILITIES_V3, 0), (ctypes.c_uint32 * 6)())
