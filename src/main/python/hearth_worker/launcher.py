"""Starts an interpreter with variables that arrive as bytes on standard input.

The JVM cannot do this itself, because it encodes a child's variables in its own locale. This
script runs with the server's variables only, so it works whatever a session has set.

Standard input holds NAME=VALUE entries, each ended by NUL. The arguments are the command. Entries
of Hearth's own can say that the command inherits no variables, and where it is confined to.
"""

import os
import signal
import sys


def main() -> None:
    os.setpgid(0, 0)
    entries = [entry.partition(b"=") for entry in sys.stdin.buffer.read().split(b"\0")[:-1]]
    sent = {name: value for name, _, value in entries}
    places = sent.pop(b"PYTHON_WORKER_FACTORY_CONFINES", None)
    inherits = sent.pop(b"PYTHON_WORKER_FACTORY_INHERITS_NOTHING", None) is None
    variables = dict(os.environb) if inherits else {}
    # Python sets this for itself in the C locale. The JVM sends it again if it really was set.
    variables.pop(b"LC_CTYPE", None)
    variables |= sent

    # Reset the signals that nohup, a shell's & or the JVM has ignored or blocked.
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    for number in signal.valid_signals():
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, signal.SIG_DFL)

    if sys.platform == "linux":
        _volunteer_for_the_oom_killer()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    if places is not None:
        _confine(os.fsdecode(places), variables)
    try:
        os.execvpe(sys.argv[1], sys.argv[1:], variables)
    except OSError as error:
        sys.exit(f"Cannot run {sys.argv[1]}: {error.strerror}")


def _confine(places: str, variables: dict[bytes, bytes]) -> None:
    """Only then does it enter the session's folder, since imports may look there."""
    sys.path.insert(0, os.path.dirname(os.path.dirname(__file__)))
    from hearth_worker import confinement

    try:
        confinement.confine(places)
    except (OSError, RuntimeError) as error:
        sys.exit(f"Cannot confine Python: {error}")
    variables |= confinement.variables_for_exec()
    os.chdir(variables.pop(b"PYTHON_WORKER_FACTORY_FOLDER"))


def _volunteer_for_the_oom_killer() -> None:
    """When memory runs out, Linux then kills this process or a descendant, and not the JVM."""
    try:
        with open("/proc/self/oom_score_adj", "w") as score:
            score.write("1000")
    except OSError as error:
        print(f"Hearth cannot raise oom_score_adj: {error.strerror}", file=sys.stderr)


if __name__ == "__main__":
    main()
