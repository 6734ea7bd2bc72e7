"""A Spark standalone cluster from PySpark's own distribution, as processes on loopback."""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pyspark
from harness import QUICK_JVM, free_ports

SPARK_HOME = Path(pyspark.__file__).parent


class Cluster:
    """A master and two workers of one core each. They know nothing of Hearth."""

    def __init__(self, folder, confs=(), env=None):
        self.folder, self.env = folder, env or {}
        self.options = " ".join(f"-D{conf}" for conf in ("spark.master.rest.enabled=false", *confs))
        port, *pages = free_ports(4)
        self.url = f"spark://127.0.0.1:{port}"
        self.master = self._start(
            "master", "master.Master", "--port", port, "--webui-port", pages[0]
        )
        self.workers = [
            self._start(
                name,
                "worker.Worker",
                *("--cores", 1, "--memory", "1g", "--work-dir", folder / name),
                *("--webui-port", page, self.url),
            )
            for name, page in zip(("first", "second"), pages[1:], strict=True)
        ]

    def _start(self, name, main, *args):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("HEARTH_")}
        with (self.folder / f"{name}.log").open("wb") as log:
            return subprocess.Popen(
                [SPARK_HOME / "bin" / "spark-class", f"org.apache.spark.deploy.{main}"]
                + ["--host", "127.0.0.1", *map(str, args)],
                env={
                    **inherited,
                    "SPARK_HOME": str(SPARK_HOME),
                    "SPARK_LOCAL_IP": "127.0.0.1",
                    "SPARK_DAEMON_JAVA_OPTS": f"{QUICK_JVM} {self.options}",
                    "PYSPARK_PYTHON": sys.executable,
                    **self.env,
                },
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
            )

    def is_up(self):
        return (self.folder / "master.log").read_text().count("Registering worker") >= 2

    def executors(self):
        """The workers' child JVMs. Spark's launcher script may leave a dead shell beside them."""
        workers = {one.pid for one in self.workers}
        return [
            process
            for process in psutil.process_iter(["ppid", "name"])
            if process.info["ppid"] in workers and process.info["name"] == "java"
        ]

    def executor_of(self, pid):
        """The executor's JVM below which a process runs, or None."""
        ancestors = psutil.Process(pid).parents()
        return next((one for one in self.executors() if one in ancestors), None)

    def logs(self):
        """Everything that the master, the workers and the executors have printed."""
        files = [*self.folder.glob("*.log"), *self.folder.glob("*/app-*/*/std*")]
        return "".join(file.read_text(errors="replace") for file in files)

    def stop(self):
        executors = self.executors()
        for daemon in [*self.workers, self.master]:
            daemon.kill()
            daemon.wait()
        for executor in executors:
            with contextlib.suppress(psutil.NoSuchProcess):
                executor.kill()
