"""An upload replaces or shadows an earlier one: for the next query, and not for running ones."""

import os
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from file_probes import clone_of, holding, in_tasks, on_disk, write, write_zip
from harness import eventually
from package_index import wheel
from pyspark import SparkFiles
from pyspark.errors import PySparkException
from pyspark.sql import functions as F
from pyspark.sql.types import StructType
from pyspark.sql.udtf import AnalyzeResult


def upload_module(spark, folder, text, name="mine"):
    spark.addArtifacts(write(folder, f"{name}.py", f"TEXT = {text!r}"), pyfile=True)


def upload_every_kind(spark, folder, text):
    upload_module(spark, folder, text)
    library = write_zip(folder, "lib.zip", {"zipped/__init__.py": f"TEXT = {text!r}"})
    spark.addArtifacts(library, pyfile=True)
    spark.addArtifacts(write(folder, "note.txt", text), file=True)
    spark.addArtifacts(write_zip(folder, "data.zip", {"inside": text}) + "#box", archive=True)
    spark.sql(f"ADD FILE '{write(folder, 'added.txt', text)}'")


def every_kind():
    def read():
        import mine
        import zipped

        files = (SparkFiles.get("note.txt"), "box/inside", Path(mine.__file__).parent / "added.txt")
        return "/".join({mine.TEXT, zipped.TEXT, *(Path(file).read_text() for file in files)})

    return read


def text_of(spark, module):
    return in_tasks(spark, lambda: __import__(module).TEXT)


def test_the_next_query_runs_what_was_uploaded_again(connect, tmp_path):
    spark, other = connect(), connect("bob")
    upload_every_kind(other, tmp_path / "bob", "bob")
    read = every_kind()
    spark.udf.register("registered", lambda _: read())
    frame = spark.range(0, 2, 1, 2).selectExpr("registered(id)")

    # Of one length and within a second, which is all that bytecode remembers of its source.
    for text in ("one", "two", "one"):
        upload_every_kind(spark, tmp_path, text)
        assert {row[0] for row in frame.collect()} == {text}

    assert spark.sql("LIST FILES").count() == 4
    assert in_tasks(other, read) == {"bob"}


def test_a_running_query_keeps_the_old_and_then_it_goes(server, spark, tmp_path):
    old, gate, read = os.urandom(300).hex(), tmp_path / "gate", every_kind()
    upload_every_kind(spark, tmp_path / "old", old)
    roots = {Path(folder).parents[1] for folder in in_tasks(spark, os.getcwd)}

    def wait(value):
        gate.with_suffix(".reached").touch()
        deadline = time.monotonic() + 60
        while not gate.exists() and time.monotonic() < deadline:
            time.sleep(0.02)
        return value

    def copies():
        return holding(on_disk(server, *roots), old.encode())

    # The second stage's workers start only after the upload.
    first = spark.range(0, 2, 1, 1).select(
        F.udf(wait, "long").asNondeterministic()("id").alias("a")
    )
    query = first.repartition(2).mapInArrow(
        lambda batches: (one.from_pydict({"text": [read()]}) for one in batches), "text string"
    )
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(query.collect)
        try:
            eventually(gate.with_suffix(".reached").exists)
            upload_every_kind(spark, tmp_path / "new", "new")
            assert (
                spark.range(1, numPartitions=1).select(F.udf(lambda _: read())("id")).first()[0]
                == "new"
            )
            assert copies()
        finally:
            gate.touch()
        assert {row.text for row in running.result(60)} == {old}

    eventually(lambda: not copies(), 20)
    assert in_tasks(spark, read) == {"new"}


def test_a_later_upload_shadows_an_earlier_one(spark, tmp_path):
    def upload_zip(name):
        entries = {f"{module}.py": f"TEXT = {name!r}" for module in ("mine", "second", "pyspark")}
        spark.addArtifacts(write_zip(tmp_path, f"{name}.zip", entries), pyfile=True)

    upload_module(spark, tmp_path, "module")
    upload_zip("b")
    assert text_of(spark, "mine") == {"b"}
    upload_zip("a")
    upload_module(spark, tmp_path, "module", name="second")
    assert (text_of(spark, "mine"), text_of(spark, "second")) == ({"a"}, {"module"})
    upload_zip("b")
    assert text_of(spark, "second") == {"b"}


def test_a_wheel_shadows_an_earlier_module_once_it_is_named(server, spark, tmp_path):
    upload_module(spark, tmp_path, "module")
    later = wheel(tmp_path, "mine", "7.0", source="TEXT = 'wheel'")
    spark.addArtifacts(str(later), file=True)
    assert text_of(spark, "mine") == {"module"}
    eventually(lambda: f"To use the later upload {later.name}" in server.output())

    spark.conf.set("spark.hearth.python.packages", later.name)
    assert text_of(spark, "mine") == {"wheel"}
    upload_module(spark, tmp_path, "again")
    assert text_of(spark, "mine") == {"again"}


def test_planning_follows_an_upload_and_cached_rows_stay(spark, tmp_path):
    @F.udtf
    class Named:
        @staticmethod
        def analyze():
            return AnalyzeResult(StructType().add(__import__("mine").TEXT, "long"))

        def eval(self):
            yield (1,)

    upload_module(spark, tmp_path, "one")
    planned = Named()
    cached = spark.range(1).select(F.udf(lambda _: __import__("mine").TEXT)("id")).cache()
    assert (planned.collect()[0].asDict(), cached.collect()[0][0]) == ({"one": 1}, "one")

    upload_module(spark, tmp_path, "two")
    assert (planned.collect()[0].asDict(), cached.collect()[0][0]) == ({"two": 1}, "one")
    assert cached.unpersist().collect()[0][0] == "two"


def test_a_clone_replaces_only_its_own(spark, tmp_path):
    upload_module(spark, tmp_path, "both")
    with clone_of(spark) as clone:
        assert text_of(clone, "mine") == {"both"}
        upload_module(clone, tmp_path, "clone")
        assert (text_of(spark, "mine"), text_of(clone, "mine")) == ({"both"}, {"clone"})


def test_a_jvm_reader_finds_its_sessions_latest_upload(connect, tmp_path):
    def valid_rows(spark, element):
        schema = (
            f'<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="{element}"/></schema>'
        )
        spark.addArtifacts(write(tmp_path, "my rows.xsd", schema), file=True)
        options = {
            "rowTag": "row",
            "rowValidationXSDPath": "my rows.xsd",
            "mode": "DROPMALFORMED",
        }
        rows = write(tmp_path, "rows.xml", "<rows><row><a>1</a></row></rows>")
        return len(spark.read.options(**options).schema("a long").xml(rows).collect())

    ada, bob = connect(), connect("bob")
    assert (valid_rows(ada, "row"), valid_rows(bob, "other"), valid_rows(ada, "other")) == (1, 0, 0)


@pytest.mark.extended
def test_a_stream_keeps_the_code_that_it_started_with(spark, tmp_path):
    upload_module(spark, tmp_path, "old")
    write(tmp_path / "in", "first.txt", "line")
    out = tmp_path / "out"

    def note(frame, batch_id):
        inner = frame.select(F.udf(lambda _: __import__("mine").TEXT)("value")).first()[0]
        out.write_text(f"{batch_id} {__import__('mine').TEXT} {inner}")

    query = spark.readStream.text(str(tmp_path / "in")).writeStream.foreachBatch(note).start()
    query.processAllAvailable()
    upload_module(spark, tmp_path, "new")
    assert text_of(spark, "mine") == {"new"}
    write(tmp_path / "in", "second.txt", "line")
    query.processAllAvailable()
    query.stop()
    assert out.read_text() == "1 old old"


def test_a_missing_module_ends_with_a_hint(spark):
    @F.udtf(returnType="a long")
    class Wrapped:
        def eval(self):
            yield (__import__("not_there"),)

    for query in (lambda: text_of(spark, "not_there"), Wrapped().collect):
        with pytest.raises(PySparkException, match="(?s)'not_there'.*spark.hearth.python.packages"):
            query()
    with pytest.raises(PySparkException, match="ZeroDivision") as other:
        in_tasks(spark, lambda: 1 // 0)
    assert "spark.hearth" not in str(other.value)
