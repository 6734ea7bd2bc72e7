"""Starts the packaged server as its users do, on ports and a data folder of its own."""

import contextlib
import functools
import itertools
import os
import re
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil

ROOT = Path(__file__).resolve().parents[4]
READY = "Hearth is ready."
# A test's JVM is too short-lived for the optimising compiler to pay. Without that compiler the code
# cache would shrink to 48 MB, which a minute of queries fills.
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=240m"
# Below the ephemeral range, in which another socket could take a port before its server binds it.
# The offset makes a clash with another run less likely.
_PORTS = iter(range(20_000 + os.getpid() % 7_000, 30_000))


def eventually(read, seconds=60, pause=0.05):
    """The first true result of read(). Fails the test if there is none in time."""
    deadline = time.monotonic() + seconds
    while not (value := read()):
        assert time.monotonic() < deadline, f"Still {value!r} after {seconds} s"
        time.sleep(pause)
    return value


def readme_example(connect_url):
    """The README's program, aimed at a server, and the output that the README shows for it."""
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    program, output = re.search(r"```python\n(.*?)```\s+```text\n(.*?)```", readme, re.S).groups()
    assert "sc://localhost:15002" in program
    return program.replace("sc://localhost:15002", connect_url), output.strip()


@functools.cache
def java_version():
    """From 25 on, a first start would spend a minute on the ahead-of-time cache."""
    home = os.environ.get("JAVA_HOME")
    printed = subprocess.check_output([f"{home}/bin/java" if home else "java", "--version"])
    return int(re.search(rb"\d+", printed)[0])


def _is_free(port):
    with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
        return True
    return False


def free_ports(count):
    """Ports that no earlier call gave, and that nothing listens on."""
    return list(itertools.islice(filter(_is_free, _PORTS), count))


class Server:
    """One run of bin/hearth. A value of None in env removes that variable."""

    def __init__(self, folder, *args, env=None, launcher=ROOT / "bin" / "hearth", **popen):
        connect_port, admin_port = free_ports(2)
        variables = {
            **{k: v for k, v in os.environ.items() if not k.startswith("HEARTH_")},
            "HEARTH_CONNECT_PORT": connect_port,
            "HEARTH_ADMIN_PORT": admin_port,
            "HEARTH_DATA_DIR": folder / "data",
            "HEARTH_PYTHON": sys.executable,
            "HEARTH_SKIP_BUILD": "1",
            "HEARTH_AOT_CACHE": os.environ.get(
                "HEARTH_AOT_CACHE", None if java_version() < 25 else "off"
            ),
            "HEARTH_REHEARSAL_TIME": "0",
            "HEARTH_JAVA_OPTS": QUICK_JVM,
            **(env or {}),
        }
        self.env = {key: str(value) for key, value in variables.items() if value is not None}
        self.connect_port = self.env.get("HEARTH_CONNECT_PORT", "15002")
        self.admin_port = self.env.get("HEARTH_ADMIN_PORT", "8080")
        self.connect_url = f"sc://127.0.0.1:{self.connect_port}"
        self.admin_url = f"http://127.0.0.1:{self.admin_port}"
        self.data_dir = Path(self.env.get("HEARTH_DATA_DIR", ROOT / "data"))
        self.log = folder / "server.log"
        with self.log.open("wb") as output:
            self.process = subprocess.Popen(
                [launcher, *map(str, args)],
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                **{"cwd": folder, **popen},
            )
        self.pid = self.process.pid

    def output(self):
        return self.log.read_text(encoding="utf-8", errors="replace")

    def wait_until_ready(self, seconds=110):
        with contextlib.suppress(AssertionError):
            eventually(lambda: READY in self.output() or self.process.poll() is not None, seconds)
        assert READY in self.output(), f"The server did not start:\n{self.output()}"
        return self

    def descendants(self):
        """The live processes below the JVM."""
        found = []
        for child in psutil.Process(self.pid).children(recursive=True):
            with contextlib.suppress(psutil.NoSuchProcess):
                if child.status() != psutil.STATUS_ZOMBIE:
                    found.append(child)
        return found

    def stop(self, seconds=45):
        """Sends SIGTERM, and returns the exit status."""
        self.process.terminate()
        try:
            return self.process.wait(seconds)
        finally:
            self.process.kill()
