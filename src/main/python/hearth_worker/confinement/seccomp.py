"""A seccomp filter for what Landlock leaves open among processes of one account."""

import ctypes
import errno
import os
import socket
import struct

from hearth_worker.confinement import kernel

_MACHINES = ("x86_64", "aarch64")
_AUDIT_ARCH = (0xC000003E, 0xC00000B7)

# Each system call has its number on each of the machines, or None where it does not exist.
_Calls = dict[str, tuple[int, int | None]]

_OWNERS_AND_TIMES: _Calls = {
    "chmod": (90, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "fchmodat2": (452, 452),
    "chown": (92, None),
    "fchown": (93, 55),
    "lchown": (94, None),
    "fchownat": (260, 54),
    "utime": (132, None),
    "utimes": (235, None),
    "futimesat": (261, None),
}
"""A filter cannot tell whose file it is. An error would fail shutil.copy, tar and pip, so these
report success and do nothing."""

_ATTRIBUTES: _Calls = {
    "setxattr": (188, 5),
    "lsetxattr": (189, 6),
    "fsetxattr": (190, 7),
    "removexattr": (197, 14),
    "lremovexattr": (198, 15),
    "fremovexattr": (199, 16),
}

_SHARED_WITH_THE_ACCOUNT: _Calls = {
    "inotify_add_watch": (254, 27),
    "fanotify_mark": (301, 263),
    "shmget": (29, 194),
    "shmat": (30, 196),
    "shmctl": (31, 195),
    "semget": (64, 190),
    "semop": (65, 193),
    "semctl": (66, 191),
    "semtimedop": (220, 192),
    "msgget": (68, 186),
    "msgsnd": (69, 189),
    "msgrcv": (70, 188),
    "msgctl": (71, 187),
    "mq_open": (240, 180),
    "mq_unlink": (241, 181),
    "add_key": (248, 217),
    "request_key": (249, 218),
    "keyctl": (250, 219),
    "perf_event_open": (298, 241),
    "bpf": (321, 280),
    "syslog": (103, 116),
}

_PAST_THE_FILTER: _Calls = {
    "io_uring_setup": (425, 425),
    "open_tree": (428, 428),
    "openat2": (437, 437),
}
_NEWEST_REVIEWED = 462

_SCHEDULING: _Calls = {
    "sched_setparam": (142, 118),
    "sched_setscheduler": (144, 119),
    "sched_setaffinity": (203, 122),
    "sched_setattr": (314, 274),
}
"""Libraries pin their own threads by id, and cannot be told from one that pins another's."""

_PRIORITIES: _Calls = {"setpriority": (141, 140), "ioprio_set": (251, 30)}
_PRLIMIT, _OPEN, _OPENAT = (302, 261), (2, None), (257, 56)
_SOCKET, _SOCKETPAIR, _UTIMENSAT = (41, 198), (53, 199), (280, 88)

_SET_SECCOMP, _FILTER = 22, 2
_LOAD, _AND, _IF_EQUAL, _IF_GREATER, _RETURN = 0x20, 0x54, 0x15, 0x25, 0x06
_NUMBER_AT, _ARCH_AT, _ARGUMENTS_AT = 0, 4, 16
_ALLOW, _FAIL = 0x7FFF0000, 0x00050000
_PRETEND = _FAIL  # With the error number 0.
_REFUSE = _FAIL | errno.EPERM
_UNKNOWN = _FAIL | errno.ENOSYS

_Step = tuple[int, int, int, int]


def restrict(unix_sockets: bool) -> None:
    """Without `unix_sockets`, a process gets none but connected pairs."""
    steps = _program(_MACHINES.index(os.uname().machine), unix_sockets)
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    kernel.call("prctl", _SET_SECCOMP, _FILTER, program, 0, 0)


def _program(machine: int, unix_sockets: bool) -> list[_Step]:
    steps = [(_LOAD, 0, 0, _ARCH_AT), (_IF_EQUAL, 1, 0, _AUDIT_ARCH[machine]), _answer(_UNKNOWN)]
    steps += [(_LOAD, 0, 0, _NUMBER_AT), (_IF_GREATER, 0, 1, _NEWEST_REVIEWED), _answer(_UNKNOWN)]

    def on(numbers: tuple[int, int | None], then: list[_Step]) -> None:
        if (number := numbers[machine]) is not None:
            steps.extend([(_IF_EQUAL, 0, len(then), number), *then])

    for calls, then in (
        (_OWNERS_AND_TIMES, [_answer(_PRETEND)]),
        (_ATTRIBUTES, [_answer(_FAIL | errno.ENOTSUP)]),
        (_SHARED_WITH_THE_ACCOUNT, [_answer(_REFUSE)]),
        (_PAST_THE_FILTER, [_answer(_UNKNOWN)]),
        (_SCHEDULING, _if_argument(0, 0, _ALLOW, _PRETEND)),
        (_PRIORITIES, [_answer(_PRETEND)]),
    ):
        for numbers in calls.values():
            on(numbers, then)
    # Path.touch() sets a path's time to now, and creates the file only if that fails.
    of_open_file = _if_argument(1, 0, _PRETEND, _REFUSE)[:-1]
    on(_UTIMENSAT, of_open_file + _if_argument(2, 0, _REFUSE, _PRETEND))
    on(_PRLIMIT, _if_argument(0, 0, _ALLOW, _REFUSE))
    # Landlock lets a process open any file for neither reading nor writing, in these two ways.
    for numbers, flags in ((_OPEN, 1), (_OPENAT, 2)):
        for_ioctl = _if_argument(flags, os.O_ACCMODE, _REFUSE, _ALLOW, os.O_ACCMODE)[:-1]
        as_path = _if_argument(flags, os.O_PATH, _REFUSE, _ALLOW, os.O_PATH | os.O_DIRECTORY)
        on(numbers, for_ioctl + as_path)
    if not unix_sockets:
        on(_SOCKET, _if_argument(0, socket.AF_UNIX, _REFUSE, _ALLOW))
        on(_SOCKETPAIR, _if_argument(1, socket.SOCK_STREAM, _ALLOW, _REFUSE, mask=0xF))
    return [*steps, _answer(_ALLOW)]


def _if_argument(index: int, value: int, then: int, other: int, mask: int = -1) -> list[_Step]:
    """Compares the lower half of an argument, which is all that the kernel reads of these."""
    return [
        (_LOAD, 0, 0, _ARGUMENTS_AT + 8 * index),
        (_AND, 0, 0, mask & 0xFFFFFFFF),
        (_IF_EQUAL, 0, 1, value),
        _answer(then),
        _answer(other),
    ]


def _answer(action: int) -> _Step:
    return _RETURN, 0, 0, action
