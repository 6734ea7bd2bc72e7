"""A session's modules are imported once on each executor, before its workers are forked."""

import os
import sys

import psutil
import pytest
from file_probes import in_tasks, write
from harness import eventually
from probes import PREFIX
from pyspark.errors import PySparkException

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks its workers")

PRELOAD = "spark.hearth.python.preload"
MODEL = """
import os, pyspark
TEXT = os.environ["FLAVOUR"] + open(pyspark.SparkFiles.get("weights.txt")).read()
LOADED_BY = os.getpid()
"""


def test_the_import_precedes_the_fork_and_follows_each_change(connect, tmp_path):
    spark = connect(options={PRELOAD: " model,\r\ncolorsys, ", PREFIX + "FLAVOUR": "a"})
    spark.addArtifacts(write(tmp_path, "model.py", MODEL), pyfile=True)
    spark.addArtifacts(write(tmp_path, "weights.txt", "1"), file=True)

    def loaded():
        model = sys.modules["model"]
        return f"{model.TEXT} {os.getppid() == model.LOADED_BY} {'colorsys' in sys.modules}"

    assert in_tasks(spark, loaded) == {"a1 True True"}
    first = [psutil.Process(int(pid)) for pid in in_tasks(spark, os.getppid)]
    assert in_tasks(connect("bob"), lambda: str("model" in sys.modules)) == {"False"}

    spark.addArtifacts(write(tmp_path, "weights.txt", "2"), file=True)
    assert in_tasks(spark, loaded) == {"a2 True True"}
    eventually(lambda: not any(process.is_running() for process in first), 20)
    spark.conf.set(PREFIX + "FLAVOUR", "b")
    assert in_tasks(spark, loaded) == {"b2 True True"}


def test_a_bad_name_or_import_fails_only_python_until_it_is_cured(spark, tmp_path):
    spark.addArtifacts(write(tmp_path, "model.py", "raise SystemExit('no weights')"), pyfile=True)
    spark.addArtifacts(write(tmp_path, "fatal.py", "import os; os._exit(3)"), pyfile=True)
    for value, message in [
        ("fatal", r"crashed or was killed while it imported .*python\.preload"),
        ("a;b", "'a;b', which is no module's name"),
        ("model", r"(?s)preload names model, whose import failed.*model\.py.*no weights"),
        ("absent.py", r"(?s)without \.py.*No module named 'absent'.*python\.packages"),
    ]:
        spark.conf.set(PRELOAD, value)
        with pytest.raises(PySparkException, match=message):
            in_tasks(spark, os.getcwd)
        assert spark.range(3).count() == 3

    spark.conf.unset(PRELOAD)
    assert in_tasks(spark, lambda: "cured") == {"cured"}


@pytest.mark.extended
def test_four_workers_share_one_copy_of_a_model(spark, admin, tmp_path):
    size = 500_000_000
    source = f"import numpy\nWEIGHTS = numpy.ones({size}, 'uint8')"
    spark.addArtifacts(write(tmp_path, "model.py", source), pyfile=True)
    spark.conf.set(PRELOAD, "model")

    def score(batches):
        assert __import__("model").WEIGHTS.sum() == size
        yield from batches

    # Each operator of each task has a worker.
    frame = spark.range(0, 1, 1, 1)
    for _ in range(4):
        frame = frame.mapInArrow(score, "id long")
    assert len(frame.collect()) == 1

    pids = [
        worker["pid"]
        for pool in admin("GET", "/workers").json()["executors"]
        for worker in pool["workers"]
        if worker.get("sessionId") == spark.session_id
    ]
    workers = [psutil.Process(int(pid)) for pid in pids]
    (parent,) = {worker.parent() for worker in workers}
    used = sum(worker.memory_full_info().pss for worker in workers) / size
    with_parent = used + parent.memory_full_info().pss / size
    print(f"The workers use {used:.2f} times the model, and {with_parent:.2f} with their parent")
    assert len(workers) == 4
    assert used < 1.3 and 1 < with_parent < 1.5
