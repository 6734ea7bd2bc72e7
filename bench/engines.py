"""Installs, starts and stops the servers that are compared."""

import contextlib
import os
import shlex
import signal
import socket
import subprocess
import time
from pathlib import Path

import psutil
from pyspark.sql import SparkSession

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "hearth-bench"

HEARTH = "hearth"
SAME_SPARK = "spark-4.2.0"
NEWEST_SPARK = "spark-4.3.0"
SAIL = "sail"
TITLES = {HEARTH: "Hearth", SAME_SPARK: "Spark 4.2.0", NEWEST_SPARK: "Spark 4.3.0", SAIL: "Sail"}

_PACKAGES = {
    SAME_SPARK: ["pyspark[connect]==4.2.0"],
    NEWEST_SPARK: ["pyspark[connect]==4.3.0"],
    SAIL: ["pysail==0.7.2", "pyspark-client==4.2.0"],
}
_SHARED_LIBRARIES = ("numpy==", "pandas==", "pyarrow==")
# The heap is touched in advance, so that a JVM's resident size shows only what lies outside it.
_JAVA_OPTIONS = "-Xms2g -XX:+AlwaysPreTouch"
_HEAP = "spark.driver.memory=2g"
_START_SECONDS = 600  # Hearth may have to build itself.


class Engine:
    """A Connect server in a process of its own."""

    def __init__(self, name: str, folder: Path, hearth_confs: list[str]) -> None:
        self.name = name
        self._port = _free_port()
        self._log = folder / "server.log"
        folder.mkdir(parents=True)
        if name == HEARTH:
            command, variables = _hearth(self._port, folder, hearth_confs)
        else:
            command, variables = _peer(name, self._port)
        with self._log.open("wb") as log:
            self._child = subprocess.Popen(
                command,
                cwd=folder,
                env=os.environ | variables,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
            )
        self.process = psutil.Process(self._child.pid)

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while self._child.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self._port)) == 0:
                    return
            time.sleep(0.2)
        raise SystemExit(f"{TITLES[self.name]} did not start. See {self._log}")

    def session(self) -> SparkSession:
        return SparkSession.builder.remote(f"sc://127.0.0.1:{self._port}/;user_id=bench").create()

    def is_alive(self) -> bool:
        return self._child.poll() is None

    def children(self) -> list[psutil.Process]:
        return self.process.children(recursive=True) if self.is_alive() else []

    def stop(self) -> None:
        children = self.children()
        self._child.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(10)
        for process in [self.process, *children]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.send_signal(signal.SIGKILL)


def _hearth(port: int, folder: Path, confs: list[str]) -> tuple[list[str], dict[str, str]]:
    command = [str(ROOT / "bin" / "hearth")]
    for conf in [_HEAP, *confs]:
        command += ["--conf", conf]
    return command, {
        "HEARTH_CONNECT_PORT": str(port),
        "HEARTH_ADMIN_PORT": str(_free_port()),
        "HEARTH_DATA_DIR": str(folder / "data"),
        "HEARTH_JAVA_OPTS": f"{_JAVA_OPTIONS} {os.environ.get('HEARTH_JAVA_OPTS', '')}",
    }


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
            f" --driver-java-options '{_JAVA_OPTIONS}' --conf {_HEAP}"
            " --conf spark.ui.enabled=false --conf spark.log.level=WARN"
            " --conf spark.connect.grpc.binding.address=127.0.0.1"
            f" --conf spark.connect.grpc.binding.port={port} spark-internal"
        )
    return [str(programs / program), *shlex.split(arguments)], variables


def install(name: str) -> Path:
    """Gives a peer an environment of its own, with the NumPy, pandas and PyArrow of Hearth's."""
    pins = (ROOT / "requirements.txt").read_text().splitlines()
    shared = [pin for pin in pins if pin.startswith(_SHARED_LIBRARIES)]
    CACHE.mkdir(parents=True, exist_ok=True)
    requirements = CACHE / f"{name}.txt"
    requirements.write_text("\n".join([*_PACKAGES[name], *shared, ""]))
    subprocess.run([ROOT / "bin" / "python-environment", CACHE / name, requirements], check=True)
    return CACHE / name


def _free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])
