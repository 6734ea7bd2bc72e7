"""Imports the heavy libraries once, then forks a worker for each request of the JVM.

A request names an address, from which the child fetches its session's variables by itself,
so they never pass through this process's memory, which later children inherit.
"""

import gc
import os
import signal
import socket
import sys
import traceback
import warnings

from hearth_worker import link, preload, worker
from hearth_worker.rehearsal import rehearse


def prepare(extra_modules: list[str]) -> tuple[list[str], list[str]]:
    """Preloads, and returns the two messages that the JVM waits for.

    The first holds the error of a session's import, if one failed. The second tells the JVM when
    a fork is safe. Its fields are the names of the variables that were read meanwhile, an empty
    field, and the names of the top-level modules that are now loaded.
    """
    sessions_modules = os.environ.pop("PYTHON_WORKER_FACTORY_PRELOAD", None)
    with preload.watching_variables() as names_read:
        preload.load(extra_modules, None if sessions_modules is None else os.getcwd())
    _require_one_thread()
    # No thread check follows these imports: the session has asked to be forked after them.
    errors = preload.load_session_modules(sessions_modules or "")
    # Frozen objects are never visited again, so a child's collections do not copy their pages.
    gc.collect()
    gc.freeze()
    modules = {name.partition(".")[0] for name in list(sys.modules)}
    return errors, [*sorted(filter(None, names_read)), "", *sorted(modules)]


def serve(control: socket.socket, errors: list[str], description: list[str]) -> None:
    link.send(control, errors)
    link.send(control, description)
    # The kernel then reaps the children.
    child_handler = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        try:
            rendezvous, spare = link.receive(control)
        except (EOFError, ConnectionError):
            os._exit(0)
        if os.fork() == 0:
            try:
                os.setpgid(0, 0)
                control.close()
                signal.signal(signal.SIGCHLD, child_handler or signal.SIG_DFL)
                _print_to_own_pipes()
                connection = link.connect(os.fsdecode(rendezvous))
                _forget_parent()
                if spare == b"true":
                    rehearse()
                worker.run(connection)
            except (EOFError, ConnectionError, FileNotFoundError):
                pass  # The JVM no longer wants this worker.
            except BaseException:
                traceback.print_exc()
            finally:
                os._exit(1)


def _print_to_own_pipes() -> None:
    """Gives stdout and stderr new pipes. The JVM opens them through /proc, one pair per worker.

    The reading ends stay open here too, because a write would fail while a pipe has no reader.
    """
    for descriptor in (1, 2):
        _, writing = os.pipe()
        os.dup2(writing, descriptor)
        os.close(writing)


def _forget_parent() -> None:
    """Reseeds what all children would otherwise share. The random module reseeds itself."""
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed()
    if multiprocessing := sys.modules.get("multiprocessing"):
        multiprocessing.current_process().authkey = os.urandom(32)


def _require_one_thread() -> None:
    """Exits if other threads run. A fork copies their locks but not them, and could deadlock.

    A library that is prepared for forks, as OpenBLAS is, ends its threads when one happens. So
    the threads are counted after a trial fork.
    """
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        child = os.fork()
    if child == 0:
        os._exit(0)
    os.waitpid(child, 0)
    threads = len(os.listdir("/proc/self/task"))
    if threads > 1:
        print(f"{threads} threads run after the imports, so a fork is not safe", file=sys.stderr)
        os._exit(1)
