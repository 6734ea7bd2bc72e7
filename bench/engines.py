"""Installs, starts and stops the servers that are compared."""

import contextlib
import hashlib
import http.client
import os
import secrets
import shlex
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import psutil
from pyspark.sql import SparkSession

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hearth-bench"
# Below the ephemeral range, in which another socket could take a port before its server binds it.
_PORTS = iter(range(20_000, 30_000))

HEARTH = "hearth"
SAME_SPARK = "spark-4.2.0"
NEWEST_SPARK = "spark-4.3.0"
SAIL = "sail"
EARLIER = "earlier"
"""The Hearth of another checkout. It sets targets, and has no column of its own."""
UNCONFINED = "unconfined"
"""Hearth with a token, and confinement off. It sets targets too."""
IMAGE = "image"
"""Hearth in a container. Only its start is timed."""
TITLES = {
    HEARTH: "Hearth",
    NEWEST_SPARK: "Spark 4.3.0",
    SAIL: "Sail",
    SAME_SPARK: "Spark 4.2.0",
    EARLIER: "The earlier checkout",
    UNCONFINED: "Hearth without confinement",
    IMAGE: "Hearth's image",
}
PACKAGES_CONF = "spark.hearth.python.packages"

_PACKAGES = {
    SAME_SPARK: ["pyspark[connect]==4.2.0"],
    NEWEST_SPARK: ["pyspark[connect]==4.3.0"],
    SAIL: ["pysail==0.7.2", "pyspark-client==4.2.0"],
}
# The heap is touched in advance, so that a JVM's resident size shows only what lies outside it.
_JAVA_OPTIONS = "-Xms2g -XX:+AlwaysPreTouch"
_START_SECONDS = 600  # Hearth may have to build itself.
_IDLE_SHARE_OF_A_CORE = 0.1


def pins(*names: str) -> list[str]:
    """The client's own versions of these packages."""
    files = (ROOT / "requirements.txt", ROOT / "bench" / "requirements-bench.txt")
    lines = (line for file in files for line in file.read_text().splitlines())
    return [line for line in lines if line.partition("==")[0] in names]


class Engine:
    """A Connect server in a process of its own. It keeps its folder and ports between starts."""

    def __init__(
        self, name: str, folder: Path, hearth_confs: Sequence[str] = (), checkout: Path = ROOT
    ) -> None:
        self.name = name
        self.folder = folder
        self.is_hearth = name in (HEARTH, EARLIER, UNCONFINED, IMAGE)
        self._port, self._admin_port = _free_port(), _free_port()
        self._log = folder / "server.log"
        folder.mkdir(parents=True)
        self._command, self._variables = (
            self._hearth(checkout, hearth_confs) if self.is_hearth else _peer(name, self._port)
        )
        self._child: subprocess.Popen[bytes] | None = None
        self._token: str | None = None

    def require_token(self, homes: Path) -> None:
        """Turns authentication on, with a gateway's token, whose users are confined by default."""
        self._token = secrets.token_urlsafe()
        digest = hashlib.sha256(self._token.encode()).hexdigest()
        tokens = self.folder / "tokens"
        tokens.write_text(f"hearth-tokens 1\nsha256:{digest} gateway never bench\n")
        self._variables |= {
            "HEARTH_AUTH_TOKENS_FILE": str(tokens),
            "HEARTH_FILES_HOMES": str(homes),
        }

    def run_in(self, image: str) -> None:
        """Runs it in a container on the machine's own network, with a new data folder each time."""
        variables = self._variables | {"HEARTH_HOST": "127.0.0.1"}
        del variables["HEARTH_DATA_DIR"], variables["HEARTH_FILES_HOMES"]
        tokens = variables["HEARTH_AUTH_TOKENS_FILE"]
        self._command = [
            *(os.environ.get("DOCKER", "docker"), "run", "--rm", "--network=host"),
            f"--volume={tokens}:{tokens}:ro",
            *(f"--env={name}={value}" for name, value in variables.items()),
            image,
            *self._command[1:],
        ]

    def start(self) -> float:
        """Starts it anew, and returns the milliseconds from launch to ready."""
        self.stop()
        launched = time.monotonic()
        with self._log.open("ab") as log:
            self._child = subprocess.Popen(
                self._command,
                cwd=self.folder,
                env=os.environ | self._variables,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        self.process = psutil.Process(self._child.pid)
        while self.is_alive() and time.monotonic() < launched + _START_SECONDS:
            if self._is_ready():
                return (time.monotonic() - launched) * 1000
            time.sleep(0.05)
        raise SystemExit(f"{TITLES[self.name]} did not start. See {self._log}")

    @property
    def admin_port(self) -> int:
        return self._admin_port

    def url(self, user: str = "bench") -> str:
        if self._token:
            # Without TLS, PySpark sends a token only to this name.
            return f"sc://localhost:{self._port}/;user_id={user};token={self._token}"
        return f"sc://127.0.0.1:{self._port}/;user_id={user}"

    @contextlib.contextmanager
    def session(self) -> Iterator[SparkSession]:
        spark = SparkSession.builder.remote(self.url()).create()
        try:
            yield spark
        finally:
            # Closing also ends a query that hangs. A client retries a dead server for minutes.
            closing = threading.Thread(target=spark.stop, daemon=True)
            closing.start()
            closing.join(10 if self.is_alive() else 0)

    def is_alive(self) -> bool:
        return self._child is not None and self._child.poll() is None

    def children(self) -> list[psutil.Process]:
        return self.process.children(recursive=True) if self.is_alive() else []

    def settle(self) -> None:
        """Waits until it has finished its background work, which would slow the next engine."""
        for _ in range(60):
            before = processor_seconds(self)
            time.sleep(2)
            if is_idle(processor_seconds(self) - before, 2):
                return

    def stop(self) -> None:
        if self._child is None:
            return
        children = self.children()
        self._child.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(10)
        for process in [self.process, *children]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.send_signal(signal.SIGKILL)
        self._child.wait()
        self._child = None

    def _is_ready(self) -> bool:
        if not self.is_hearth:
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", self._port)) == 0
        # Hearth's Connect port opens early, and holds calls.
        admin = http.client.HTTPConnection("127.0.0.1", self._admin_port, timeout=30)
        with contextlib.closing(admin), contextlib.suppress(OSError):
            admin.request("GET", "/q/health/ready")
            return admin.getresponse().status == 200
        return False

    def _hearth(self, checkout: Path, confs: Sequence[str]) -> tuple[list[str], dict[str, str]]:
        command = [str(checkout.resolve() / "bin" / "hearth")]
        for conf in confs:
            command += ["--conf", conf]
        return command, {
            "HEARTH_CONNECT_PORT": str(self._port),
            "HEARTH_ADMIN_PORT": str(self._admin_port),
            "HEARTH_DATA_DIR": str(self.folder / "data"),
            "HEARTH_JAVA_OPTS": f"-Xmx2g {_JAVA_OPTIONS} {os.environ.get('HEARTH_JAVA_OPTS', '')}",
        }


def java() -> str:
    """The name and version of the Java that the servers run on."""
    home = os.environ.get("JAVA_HOME")
    command = [f"{home}/bin/java" if home else "java", "--version"]
    return " ".join(subprocess.check_output(command, text=True).split()[:2])


def processor_seconds(engine: Engine) -> float:
    total = 0.0
    for process in [engine.process, *engine.children()]:
        with contextlib.suppress(psutil.Error):
            total += sum(process.cpu_times()[:2])
    return total


def is_idle(used_seconds: float, seconds: float) -> bool:
    """The use is negative when a process has ended meanwhile."""
    return 0 <= used_seconds < _IDLE_SHARE_OF_A_CORE * seconds


def _peer(name: str, port: int) -> tuple[list[str], dict[str, str]]:
    programs = install(name) / "bin"
    variables = {
        "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
        "PYSPARK_PYTHON": str(programs / "python"),
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    if name == SAIL:
        program, arguments = "sail", f"spark server --ip 127.0.0.1 --port {port}"
    else:
        program = "spark-submit"
        arguments = (
            "--class org.apache.spark.sql.connect.service.SparkConnectServer --master local[*]"
            f" --driver-java-options '{_JAVA_OPTIONS}' --conf spark.driver.memory=2g"
            " --conf spark.log.level=WARN"
            " --conf spark.connect.grpc.binding.address=127.0.0.1"
            f" --conf spark.connect.grpc.binding.port={port} spark-internal"
        )
    return [str(programs / program), *shlex.split(arguments)], variables


def install(name: str) -> Path:
    """Gives a peer an environment of its own, with the client's libraries."""
    shared = pins("numpy", "pandas", "pyarrow", "scikit-learn")
    CACHE.mkdir(parents=True, exist_ok=True)
    requirements = CACHE / f"{name}.txt"
    requirements.write_text("\n".join([*_PACKAGES[name], *shared, ""]))
    subprocess.run([ROOT / "bin" / "python-environment", CACHE / name, requirements], check=True)
    return CACHE / name


def _free_port() -> int:
    for port in _PORTS:
        with contextlib.suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise RuntimeError("No port is free.")
