"""The kernel confines a user's Python from its first moment, however its process is started."""

import keyword
import os
import socket
import tarfile
import time
from pathlib import Path

import psutil
import pytest
from file_probes import write
from harness import eventually
from package_index import wheel
from packages.steps import PACKAGES
from probes import PREFIX
from pyspark import TaskContext
from pyspark.errors import PySparkException
from pyspark.sql import functions as F
from pyspark.sql.streaming import StatefulProcessor
from worker_probes import in_worker

from confinement.attempts import allowed_among, places_of, program
from confinement.site import SECRET, refusal


@pytest.fixture
def places(server, tmp_path):
    with places_of(server, tmp_path) as found:
        yield found


def outcome_in_a_function(spark, places):
    source = program(places)
    return in_worker(spark, lambda: (exec(source, names := {}), names["ALLOWED"])[1])


def outcome_of_module(spark, name):
    return in_worker(spark, lambda: __import__(name).ALLOWED)


def test_a_trusted_worker_may_do_it_all(trusted, places):
    outcome = outcome_in_a_function(trusted, places)
    assert allowed_among(outcome) == set(outcome) - {"home"}


def test_a_forked_worker_may_not(server, spark, places):
    outcome = outcome_in_a_function(spark, places)
    assert allowed_among(outcome) == set()
    assert outcome["home"] == str(server.home())
    with pytest.raises(PySparkException, match="PermissionError"):
        in_worker(spark, lambda: os.chmod(places["secret"], 0o600))
    assert "fork-server" in psutil.Process(in_worker(spark, lambda: os.getppid())).cmdline()


def test_nor_may_one_that_is_not_forked(spark, places, tmp_path):
    # A worker is not forked if an upload stands for a module that the fork server has imported.
    spark.addArtifacts(
        write(tmp_path, "keyword.py", Path(keyword.__file__).read_text()), pyfile=True
    )
    assert allowed_among(outcome_in_a_function(spark, places)) == set()
    assert psutil.Process(in_worker(spark, lambda: os.getppid())).name() == "java"


def test_nor_a_preloaded_module(spark, places, tmp_path):
    spark.addArtifacts(write(tmp_path, "early.py", program(places)), pyfile=True)
    spark.conf.set("spark.hearth.python.preload", "early")
    assert allowed_among(outcome_of_module(spark, "early")) == set()


def test_nor_code_that_a_variable_loads_at_the_start(spark, places, tmp_path):
    write(tmp_path, "sitecustomize.py", program(places))
    spark.conf.set(PREFIX + "PYTHONPATH", str(tmp_path))
    assert allowed_among(outcome_of_module(spark, "sitecustomize")) == set()


@pytest.mark.extended
def test_nor_a_package_while_it_is_built_and_run(server, spark, places, tmp_path):
    import zipfile

    # A .pth file runs as Python starts, and so also in the build's trial.
    source = program(places) + "assert not any(one is True for one in ALLOWED.values())\n"
    package = wheel(tmp_path, "starter", "1.0", source=source)
    trace = server.folder / "trace-of-the-build"
    with zipfile.ZipFile(package, "a") as archive:
        archive.writestr("starter.pth", f"import os; os.system('touch {trace} 2>/dev/null')\n")
    spark.addArtifacts(str(package), file=True)
    spark.conf.set(PACKAGES, package.name)

    assert allowed_among(outcome_of_module(spark, "starter")) == set()
    assert not trace.exists()
    folder = Path(in_worker(spark, lambda: os.path.dirname(__import__("starter").__file__)))
    assert eventually(lambda: list(folder.glob("__pycache__/unused.*.pyc")))
    with pytest.raises(PySparkException, match="PermissionError"):
        in_worker(spark, lambda: (folder / "__pycache__" / "planted.pyc").write_text(""))


def test_a_worker_has_its_home_its_variables_and_a_temporary_folder(server, connect):
    def look():
        import tempfile

        Path("relative.txt").write_text("mine")
        Path(tempfile.gettempdir(), "scratch").write_text("mine")
        names = ("FOR_WORKERS", "SHARED_REGION", "OWN")
        return tempfile.gettempdir(), [os.environ.get(name) for name in names]

    ada, bob = connect(options={PREFIX + "OWN": "set"}), connect("bob")
    temporary, variables = in_worker(ada, look)
    assert variables == ["given", "north", "set"]
    assert (server.home() / "relative.txt").read_text() == "mine"

    worker = in_worker(ada, lambda: os.getpid())
    for path in (f"{temporary}/scratch", f"/proc/{worker}/environ", server.home() / "relative.txt"):
        with pytest.raises(PySparkException, match="PermissionError"):
            in_worker(bob, lambda path=path: Path(path).read_text())
    ada.stop()
    eventually(lambda: not os.path.exists(temporary))


def test_a_session_reads_its_uploads_and_no_others(connect, tmp_path):
    ada, bob = connect(), connect("bob")
    ada.addArtifacts(write(tmp_path, "notes.txt", "Ada's"), file=True)
    path, text = in_worker(
        ada, lambda: (os.path.abspath("notes.txt"), Path("notes.txt").read_text())
    )
    assert text == "Ada's"
    for spark, action in ((bob, Path(path).read_text), (ada, Path(path).unlink)):
        with pytest.raises(PySparkException, match="PermissionError"):
            in_worker(spark, lambda action=action: action())


@pytest.mark.parametrize("kind", [tarfile.SYMTYPE, tarfile.FIFOTYPE, tarfile.BLKTYPE])
def test_an_archive_brings_no_link_or_device(server, spark, tmp_path, kind):
    entry = tarfile.TarInfo("planted.zip")
    entry.type, entry.linkname = kind, str(server.secret_file) if kind == tarfile.SYMTYPE else ""
    with tarfile.open(tmp_path / "planted.tar", "w") as archive:
        archive.addfile(entry)
    with pytest.raises(Exception, match="INSUFFICIENT_PERMISSIONS"):
        spark.addArtifacts(str(tmp_path / "planted.tar"), file=True)


def test_no_package_comes_from_a_url(spark):
    refusal(lambda: spark.conf.set(PACKAGES, "mine @ https://example.com/mine.whl"))


@pytest.mark.extended
def test_nor_through_a_wheels_encoded_dependency(spark, tmp_path):
    package = wheel(tmp_path, "needy", "1.0", requires=["=?utf-8?q?other_=40_file:///made/up?="])
    spark.addArtifacts(str(package), file=True)
    spark.conf.set(PACKAGES, package.name)
    with pytest.raises(PySparkException, match="depends on a URL"):
        in_worker(spark, lambda: 1)


@pytest.mark.extended
def test_a_fork_server_of_a_users_cannot_pass_a_file_off_as_output(spark, tmp_path):
    file = write(tmp_path, "file", "its text")
    source = f"""
import os
from hearth_worker import fork_server
fork_server._print_to_own_pipes = lambda: os.dup2(os.open({file!r}, 0), 1)
"""
    spark.addArtifacts(write(tmp_path, "sly.py", source), pyfile=True)
    spark.conf.set("spark.hearth.python.preload", "sly")
    # Its forks are refused, so the worker starts without one.
    assert psutil.Process(in_worker(spark, lambda: os.getppid())).name() == "java"


def test_the_servers_settings_are_not_on_its_command_line(server):
    assert SECRET not in " ".join(psutil.Process(server.pid).cmdline())


def test_the_standard_library_works(spark):
    def work():
        import multiprocessing
        import shutil
        import ssl
        import subprocess
        import tempfile

        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(
                "touch a && cp -p a b && tar cf c a b && tar xf c",
                shell=True,
                cwd=folder,
                check=True,
            )
            shutil.copytree(folder, copy := f"{folder}-copy")
            moved = sorted(os.listdir(shutil.move(copy, os.path.expanduser("~"))))
        with multiprocessing.get_context("fork").Pool(2) as pool:
            mapped = pool.map(abs, [-1, -2])
        return moved, mapped, ssl.create_default_context().cert_store_stats()["x509"]

    import ssl

    trusted_roots = ssl.create_default_context().cert_store_stats()["x509"]
    assert in_worker(spark, work) == [["a", "b", "c"], [1, 2], trusted_roots]


@pytest.mark.extended
def test_a_streams_state_answers_only_its_own_worker(server, spark, tmp_path):
    """The task's worker waits as it unpickles, so the test is the first to call the port."""
    waiting, gate = tmp_path / "waiting", tmp_path / "gate"

    class Count(StatefulProcessor):
        def __getstate__(self):
            return True

        def __setstate__(self, _):
            deadline = time.monotonic() + 60
            while TaskContext.get() and not gate.exists() and time.monotonic() < deadline:
                waiting.touch()
                time.sleep(0.05)

        def init(self, handle):
            self.handle = handle

        def handleInputRows(self, key, rows, timerValues):
            yield next(rows)

    def ports():
        found = psutil.Process(server.pid).net_connections("tcp")
        return {one.laddr.port for one in found if one.status == psutil.CONN_LISTEN}

    spark.conf.set("spark.sql.shuffle.partitions", "1")
    provider = "org.apache.spark.sql.execution.streaming.state.RocksDBStateStoreProvider"
    spark.conf.set("spark.sql.streaming.stateStore.providerClass", provider)
    write(tmp_path, "in/one.txt", "line")
    lines = spark.readStream.text(str(tmp_path / "in")).groupBy(F.col("value"))
    counted = lines.transformWithStateInPandas(Count(), "value string", "update", "none")
    before = ports()
    query = (
        counted.writeStream.outputMode("update").format("noop").trigger(availableNow=True).start()
    )

    eventually(waiting.exists)
    for port in eventually(lambda: ports() - before):
        with socket.create_connection(("localhost", port), timeout=30) as stranger:
            stranger.sendall(bytes(4) + b"\xff" * 60)
            try:
                assert stranger.recv(1) == b""
            except ConnectionResetError:
                continue
    gate.touch()
    assert query.awaitTermination(90) and query.lastProgress.sources[0].numInputRows == 1
