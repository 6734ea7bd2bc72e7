"""A server that is started again on the same ports and data folder, and clients for it."""

import contextlib
import signal
import uuid

import psutil
import requests
from harness import Server
from pyspark.sql import SparkSession
from pyspark.sql.connect.client.retries import DefaultPolicy

SAME = ("HEARTH_CONNECT_PORT", "HEARTH_ADMIN_PORT", "HEARTH_DATA_DIR")


class Restartable:
    """Has the attributes of the current run, which is ready. Each run logs in its own folder."""

    def __init__(self, folder, *args, env=None):
        self.folder, self.args, self.runs, self.sessions = folder, args, [], []
        self._start(args, {"HEARTH_DATA_DIR": folder / "data", **(env or {})})

    def __getattr__(self, name):
        return getattr(self.runs[-1], name)

    def _start(self, args, env, wait=True):
        folder = self.folder / f"run-{len(self.runs)}"
        folder.mkdir()
        self.runs.append(Server(folder, *args, env=env, cwd=self.folder))
        self.same = {**env, **{key: self.env[key] for key in SAME}}
        if wait:
            try:
                self.wait_until_ready()
            except BaseException:
                self.end(signal.SIGKILL)
                raise

    def end(self, how):
        self.process.send_signal(how)
        return self.process.wait(60)

    def start(self, *more_args, wait=True):
        self._start((*self.args, *more_args), self.same, wait)

    def restart(self, how=signal.SIGKILL):
        self.end(how)
        self.start()

    @contextlib.contextmanager
    def full_disk(self):
        """No file of the server's can be written."""
        process = psutil.Process(self.pid)
        usual = process.rlimit(psutil.RLIMIT_FSIZE)
        process.rlimit(psutil.RLIMIT_FSIZE, (1, usual[1]))
        try:
            yield
        finally:
            process.rlimit(psutil.RLIMIT_FSIZE, usual)

    def connect(self, user="ada", eager=False):
        """An eager client retries twice a second, where PySpark's pauses grow to a minute."""
        url = f"{self.connect_url}/;user_id={user};session_id={uuid.uuid4()}"
        spark = SparkSession.builder.remote(url).create()
        if eager:
            spark.client.set_retry_policies([DefaultPolicy(max_retries=300, max_backoff=500)])
        self.sessions.append(spark)
        return spark

    def admin(self, method, path, **params):
        url = f"{self.admin_url}/api/v1{path}"
        return requests.request(method, url, params=params, timeout=20)

    def close(self):
        for spark in self.sessions:
            spark.client.set_retry_policies([])  # Or it retries a stopped server for ten minutes.
            spark.stop()
        self.runs[-1].stop()
