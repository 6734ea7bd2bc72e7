"""A session's output: live, bounded, masked, and at the end of a function's error."""

import os
import re
import sys
import time
from unittest.mock import ANY

import pytest
from harness import eventually
from probes import PREFIX
from pyspark.errors import (
    AnalysisException,
    PySparkException,
    PythonException,
    StreamingQueryException,
)
from pyspark.sql import functions as F
from query_probes import await_query, output_of, texts_of, waits_for
from slot_probes import Gate
from worker_probes import in_background, in_worker

HIDDEN = "********"
LAST = "The Python worker's last output:\n"


def test_both_descriptors_show_while_the_function_runs_and_only_in_its_session(
    connect, admin, tmp_path
):
    spark, other, gate = connect(), connect(), Gate(tmp_path)
    wait = gate.function()
    assert other.version

    def speak():
        print("out <b>日本")
        os.write(2, b"unfinished")
        wait()

    running = in_background(in_worker, spark, speak)
    try:
        gate.wait_for(1)
        assert eventually(lambda: len(texts_of(admin, spark)) == 2, 10)
    finally:
        gate.open()
    running.result(20)

    first = output_of(admin, spark)
    assert [(line["stream"], line["text"]) for line in first["lines"]] == [
        ("stdout", "out <b>日本"),
        ("stderr", "unfinished"),
    ]
    assert first["dropped"] == 0
    assert output_of(admin, other) == {"lines": [], "next": ANY, "dropped": 0}
    in_worker(spark, lambda: print("later"))
    later = eventually(lambda: output_of(admin, spark, after=first["next"])["lines"], 10)
    assert [line["text"] for line in later] == ["later"]


def test_a_print_reaches_both_the_output_and_sparks_table_of_worker_logs(connect, admin):
    spark = connect(options={"spark.sql.pyspark.worker.logging.enabled": "true"})
    in_worker(spark, lambda: print("in both"))

    assert eventually(lambda: texts_of(admin, spark), 10) == ["in both"]
    assert [row.msg for row in eventually(spark.tvf.python_worker_logs().collect, 20)] == [
        "in both"
    ]


def test_a_flood_keeps_its_end_and_counts_the_rest(spark, admin):
    count = 50_000
    in_worker(spark, lambda: print("\n".join(map(str, range(count)))))

    def read_all():
        texts, dropped, after = [], 0, 0
        while (page := output_of(admin, spark, after=after))["lines"]:
            texts += [line["text"] for line in page["lines"]]
            dropped, after = dropped + page["dropped"], page["next"]
        return (texts, dropped) if texts[-1:] == [str(count - 1)] else None

    texts, dropped = eventually(read_all, 20)
    assert dropped > count / 2 and len(texts) + dropped == count


def test_values_are_masked_however_they_are_broken_up(spark, admin):
    earlier, key = "earlier-Zq81secret", "Kx93-a-long-secret-Vw27"
    pem = "-----BEGIN-----\nAb12Cd\nEf34Gh56Ij78\n-----END-----\n"
    spark.conf.set(PREFIX + "KEY", earlier)
    for name, value in {"KEY": key, "PEM": pem, "SHORT": "seven77"}.items():
        spark.conf.set(PREFIX + name, value)

    def leak():
        print("now", os.environ["KEY"], os.environ["SHORT"], "before", earlier)
        print(os.environ["PEM"], repr(os.environ["PEM"]))
        print("x" * (16 * 1024 - 10) + key)
        sys.stdout.write(key[:10])
        time.sleep(1.2)
        print(key[10:], "done")

    in_worker(spark, leak)
    assert eventually(lambda: "done" in "".join(texts_of(admin, spark)), 10)
    texts = texts_of(admin, spark)
    assert texts[0] == f"now {HIDDEN} seven77 before {HIDDEN}"
    assert set(re.sub("done", "", "".join(texts[1:]))) == set("*x '")


def test_an_error_ends_with_its_workers_last_lines(spark, admin):
    def fail():
        for number in range(100):
            print("step", number)
        sys.stdout.write(f"with {os.environ['KEY']}")
        raise ValueError("no good")

    spark.conf.set(PREFIX + "KEY", "Kx93-a-long-secret")
    with pytest.raises(PythonException) as caught:
        in_worker(spark, fail)

    recorded = await_query(admin, spark, state="failed")["error"]
    for message in (str(caught.value), recorded):
        assert "ValueError: no good" in message and "step 0" not in message
        assert message.rstrip().endswith(f"step 99\nwith {HIDDEN}")


@pytest.mark.parametrize("padding", [0, 10_000])
def test_a_long_error_keeps_its_exception_between_frames_and_printed_lines(spark, admin, padding):
    def fail():
        import pandas as pd

        for number in range(25):
            print("x" * 200, number)
        return (
            pd.DataFrame({"a": [1]}).groupby("a").apply(lambda rows: rows["lost" + "y" * padding])
        )

    with pytest.raises(PythonException):
        in_worker(spark, fail)

    recorded = await_query(admin, spark, state="failed")["error"]
    assert re.search(f"(?s)Traceback.*\nKeyError: 'lost.*{LAST}.*x 24$", recorded)
    assert len(recorded) <= 4_000


def test_a_silent_functions_error_quotes_no_earlier_query(spark):
    in_worker(spark, lambda: print("from an earlier query") or time.sleep(0.1))
    with pytest.raises(PythonException) as caught:
        in_worker(spark, lambda: 1 / 0)
    assert LAST not in str(caught.value)


def test_a_crash_shows_the_last_lines(spark):
    with pytest.raises(PySparkException, match=LAST + "native trouble"):
        in_worker(spark, lambda: os.write(2, b"native trouble\n") and os._exit(3))


def test_a_silent_crash_reaches_the_client_whole(server, spark):
    with pytest.raises(PySparkException, match="exited unexpectedly") as caught:
        in_worker(spark, lambda: os._exit(3))
    assert "Caused by: java.io.EOFException" in caught.value.getStackTrace()
    assert "throwableToProtoErrors" not in server.output()


def test_a_planners_error_ends_with_its_last_lines(spark):
    @F.udtf
    class Broken:
        @staticmethod
        def analyze():
            print("while planning")
            raise ValueError("no schema")

        def eval(self):
            yield (1,)

    with pytest.raises(AnalysisException, match=f"(?s)no schema.*{LAST}while planning"):
        Broken().collect()


def test_a_batch_functions_error_has_its_last_lines(spark, admin):
    def handle(frame, number):
        print("in batch", number)
        raise ValueError("no batch")

    source = spark.readStream.format("rate-micro-batch").option("rowsPerBatch", 1).load()
    with pytest.raises(StreamingQueryException, match=f"(?s)no batch.*{LAST}.*in batch 0"):
        source.writeStream.foreachBatch(handle).start().awaitTermination(60)

    assert "in batch 0" in texts_of(admin, spark)
    failed = await_query(admin, spark, lambda q: q["kind"] == "stream", state="failed")
    assert "no batch" in failed["error"] and "Logical Plan" not in failed["error"]


def test_a_query_says_that_it_waits_for_a_worker(spark, admin, tmp_path):
    gate = Gate(tmp_path / "gate")
    (tmp_path / "sitecustomize.py").write_text(
        "import os, time\n"
        "end = time.time() + 25\n"
        f"while not os.path.exists('{gate.folder}/open') and time.time() < end: time.sleep(0.02)\n"
    )
    spark.conf.set(PREFIX + "PYTHONPATH", str(tmp_path))
    running = in_background(in_worker, spark, lambda: 1)
    try:
        await_query(admin, spark, waits_for("worker"))
    finally:
        gate.open()
    assert running.result(30) == 1
