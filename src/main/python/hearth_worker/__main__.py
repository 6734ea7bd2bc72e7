"""A new interpreter becomes a fork server or a single worker."""

import os
import sys

from hearth_worker import fork_server, link, worker


def main() -> None:
    role = sys.argv[1]
    rendezvous = os.environ.pop("PYTHON_WORKER_FACTORY_RENDEZVOUS")
    if role == "fork-server":
        errors, description = fork_server.prepare(extra_modules=sys.argv[2:])
        fork_server.serve(link.connect(rendezvous), errors, description)
    else:
        worker.run(link.connect(rendezvous))


if __name__ == "__main__":
    main()
