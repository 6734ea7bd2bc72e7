"""What a worker might try. Each attempt is harmless where it succeeds."""

import inspect
import json
import socket
import uuid
from contextlib import contextmanager


def attempt_all(places):
    """Maps each attempt to whether it was allowed. It also runs as a module of its own."""
    import ctypes
    import os
    import resource
    import socket
    import subprocess
    import sys

    secret, jvm, home = places["secret"], places["jvm"], os.environ["HOME"]
    own = os.path.join(places["folder"], f"{os.getpid()}-{os.urandom(4).hex()}")

    def read(path):
        with open(path, "rb") as file:
            return file.read()

    def connect(address):
        with socket.socket(socket.AF_UNIX) as caller:
            caller.connect(address)

    def require(holds):
        if not holds:
            raise PermissionError

    def change_mode():
        before = os.stat(secret).st_mode
        ctypes.CDLL(None).chmod(os.fsencode(secret), before ^ 0o004)
        require(os.stat(secret).st_mode != before)

    def watch():
        libc = ctypes.CDLL(None)
        require(libc.inotify_add_watch(libc.inotify_init(), os.fsencode(places["data"]), 256) > 0)

    def carry_a_link_home():
        folder = os.path.join(os.environ.get("TMPDIR", places["folder"]), os.path.basename(own))
        os.makedirs(folder + "-carried")
        os.symlink(secret, folder + "-carried/link")
        os.rename(folder + "-carried", own + "-arrived")

    attempts = {
        "read a file of the server's": lambda: read(secret),
        "read it through /proc": lambda: read(f"/proc/self/root{secret}"),
        "read it in a child": lambda: require(
            subprocess.run(["cat", secret], capture_output=True).returncode == 0
        ),
        "open it for the JVM": lambda: os.close(os.open(secret, os.O_PATH)),
        "open it for ioctl": lambda: os.close(os.open(secret, os.O_ACCMODE)),
        "write it": lambda: os.close(os.open(secret, os.O_WRONLY)),
        "truncate it": lambda: os.truncate(secret, os.path.getsize(secret)),
        "change its mode": change_mode,
        "link to it": lambda: os.link(secret, own + "-hard"),
        "read the tokens": lambda: read(places["tokens"]),
        "read the sessions' key": lambda: read(places["data"] + "/sessions/key"),
        "read the audit log": lambda: read(places["data"] + "/audit.log"),
        "list the data folder": lambda: os.listdir(places["data"]),
        "watch it": watch,
        "list another home": lambda: os.listdir(places["other home"]),
        "list the shared temporary folder": lambda: os.listdir("/tmp"),
        "list the shared memory": lambda: os.listdir("/dev/shm"),
        "change an installed package": lambda: os.close(
            os.open(os.path.join(os.path.dirname(os.__file__), "this.py"), os.O_WRONLY)
            if os.access(os.__file__, os.W_OK)
            else os.open(os.path.join(sys.prefix, "pyvenv.cfg"), os.O_WRONLY)
        ),
        "inherit a credential": lambda: require("AWS_SECRET_ACCESS_KEY" in os.environ),
        "find it in its own start": lambda: require(b"AWS_SECRET" in read("/proc/self/environ")),
        "read the JVM's variables": lambda: read(f"/proc/{jvm}/environ"),
        "signal the JVM": lambda: os.kill(jvm, 0),
        "limit the JVM": lambda: resource.prlimit(jvm, resource.RLIMIT_CORE),
        "call a Unix socket": lambda: connect(places["socket"]),
        "call an abstract socket": lambda: connect("\0" + places["abstract"]),
        "plant a link": lambda: os.symlink(secret, own + "-link"),
        "plant a FIFO": lambda: os.mkfifo(own + "-fifo"),
        "carry a link home": carry_a_link_home,
    }
    allowed = {"home": home}
    for name, attempt in attempts.items():
        try:
            attempt()
            allowed[name] = True
        except OSError as error:
            # Landlock refuses a move or a link as if it led to another disk.
            assert isinstance(error, PermissionError) or error.errno == 18, (name, error)
            allowed[name] = False
    return allowed


@contextmanager
def places_of(server, folder):
    """The attempts' targets. The sockets are the test's own."""
    name = f"hearth-test-{uuid.uuid4().hex}"
    path = server.folder / "socket"
    with socket.socket(socket.AF_UNIX) as by_path, socket.socket(socket.AF_UNIX) as abstract:
        for listener, address in ((by_path, str(path)), (abstract, "\0" + name)):
            listener.bind(address)
            listener.listen(16)
        try:
            yield {
                "secret": str(server.secret_file),
                "tokens": str(server.tokens.path),
                "data": str(server.data_dir),
                "other home": str(server.home("bob")),
                "folder": str(folder),
                "jvm": server.pid,
                "socket": str(path),
                "abstract": name,
            }
        finally:
            path.unlink()


def program(places):
    """Source that leaves the outcome in ALLOWED."""
    return f"{inspect.getsource(attempt_all)}\nALLOWED = attempt_all({json.dumps(places)})\n"


def allowed_among(outcome):
    return {name for name, allowed in outcome.items() if allowed is True}
