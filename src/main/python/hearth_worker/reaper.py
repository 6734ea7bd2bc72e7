"""Kills process groups for the JVM, which cannot, and kills them all once the JVM is gone.

Each line of standard input is a command and a pid:

    worker PID    watch a worker, which is to be killed with its descendants
    server PID    watch a fork server, whose descendants are workers and live on without it
    kill PID      kill it now

Standard input ends when the JVM does, however that happens. The arguments are folders to
remove then.
"""

import os
import signal
import sys

from hearth_worker import processes

_KILLERS = {"worker": processes.kill_tree, "server": processes.kill_group}


def main() -> None:
    # A signal to the JVM's whole process group or service must not end this process first.
    os.setpgid(0, 0)
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)

    watched: dict[int, str] = {}
    for line in sys.stdin:
        command, pid = line.split()
        if command != "kill":
            watched[int(pid)] = command
        elif kind := watched.pop(int(pid), None):
            _KILLERS[kind](int(pid))
    for leader, kind in watched.items():
        _KILLERS[kind](leader)

    import shutil  # Not at the top: this process is meant to stay small.

    for folder in sys.argv[1:]:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main()
