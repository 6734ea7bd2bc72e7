"""Starts an interpreter with variables that arrive as bytes on standard input.

The JVM cannot do this itself, because it encodes a child's variables in its own locale. This
script runs with the server's variables only, so it works whatever a session has set.

Standard input holds NAME=VALUE entries, each ended by NUL. The arguments are the command.
"""

import os
import signal
import sys


def main() -> None:
    os.setpgid(0, 0)
    variables = dict(os.environb)
    # Python sets this for itself in the C locale. The JVM sends it again if it really was set.
    variables.pop(b"LC_CTYPE", None)
    for entry in sys.stdin.buffer.read().split(b"\0")[:-1]:
        name, _, value = entry.partition(b"=")
        variables[name] = value

    # Reset the signals that nohup, a shell's & or the JVM has ignored or blocked.
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    for number in signal.valid_signals():
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)

    if sys.platform == "linux":
        _volunteer_for_the_oom_killer()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    try:
        os.execvpe(sys.argv[1], sys.argv[1:], variables)
    except OSError as error:
        sys.exit(f"Cannot run {sys.argv[1]}: {error.strerror}")


def _volunteer_for_the_oom_killer() -> None:
    """When memory runs out, Linux then kills this process or a descendant, and not the JVM."""
    try:
        with open("/proc/self/oom_score_adj", "w") as score:
            score.write("1000")
    except OSError as error:
        print(f"Hearth cannot raise oom_score_adj: {error.strerror}", file=sys.stderr)


if __name__ == "__main__":
    main()
