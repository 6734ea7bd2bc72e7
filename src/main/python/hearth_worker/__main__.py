"""A new interpreter becomes a fork server or a single worker."""

import os
import sys

from hearth_worker import fork_server, link, worker
from hearth_worker.launcher import SERVER_STDERR


def main() -> None:
    role = sys.argv[1]
    rendezvous = os.environ.pop("PYTHON_WORKER_FACTORY_RENDEZVOUS")
    if role == "fork-server":
        description = fork_server.prepare(extra_modules=sys.argv[2:])
        _leave_start_log()
        fork_server.serve(link.connect(rendezvous), description)
    else:
        _leave_start_log()
        worker.run(link.connect(rendezvous))


def _leave_start_log() -> None:
    """From here on, what the process prints belongs in the server's log, as in Spark."""
    os.dup2(SERVER_STDERR, 1)
    os.dup2(SERVER_STDERR, 2)
    os.close(SERVER_STDERR)


if __name__ == "__main__":
    main()
