"""A small input is grouped and sorted in one partition, with the answers of Spark's own plan."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

PARTITIONS = "spark.sql.shuffle.partitions"
GROUPED = "SELECT kind, count(*), max(plus_one(id)) FROM {} GROUP BY kind ORDER BY kind"
QUERIES = [
    GROUPED,
    "SELECT kind, count(DISTINCT id % 9), count(DISTINCT id % 4) FROM {} GROUP BY 1 ORDER BY 1",
    "SELECT id, rank() OVER (PARTITION BY kind ORDER BY id DESC) FROM {} ORDER BY id DESC",
    "SELECT kind, sum(id) FROM {} GROUP BY ROLLUP (kind) ORDER BY 2 LIMIT 3 OFFSET 1",
    "SELECT DISTINCT kind FROM {} WHERE id < 0 ORDER BY kind",
]


@pytest.fixture
def spark(connect, tmp_path):
    session = connect()
    session.conf.unset(PARTITIONS)
    session.udf.register("plus_one", lambda number: number + 1, "long")
    sizes = {"one_file": [300], "three_files": [100] * 3, "no_rows": [0], "large": [300_000]}
    for name, files in sizes.items():
        (tmp_path / name).mkdir()
        for number, rows in enumerate(files):
            ids = pa.array(range(number * rows, (number + 1) * rows), pa.int64())
            kinds = pa.array([one % 7 or None for one in ids.to_pylist()], pa.int64())
            pq.write_table(pa.table({"id": ids, "kind": kinds}), tmp_path / name / f"{number}")
        session.read.parquet(str(tmp_path / name)).createTempView(name)
    session.range(0, 300, 1, 3).selectExpr("id", "id % 7 AS kind").createTempView("counted")
    return session


def is_partitioned(frame):
    return "partitioning(" in frame._explain_string()


def test_the_answers_are_those_of_sparks_own_plan(spark):
    sources = "one_file", "three_files", "no_rows", "counted"
    statements = [query.format(source) for query in QUERIES for source in sources]
    frames = [spark.sql(statement) for statement in statements]
    assert not any(map(is_partitioned, frames))
    answers = [frame.collect() for frame in frames]
    spark.conf.set(PARTITIONS, 2)
    assert is_partitioned(spark.sql(statements[0]))
    assert answers == [spark.sql(statement).collect() for statement in statements]


def test_what_may_be_much_work_keeps_its_partitions(spark):
    for statement in (
        GROUPED.format("large"),
        GROUPED.format("(SELECT id, explode(sequence(1, 9)) AS kind FROM one_file)"),
        "SELECT plus_one(total) FROM (SELECT sum(id) AS total FROM one_file GROUP BY kind)",
        "SELECT id, repeat('image', id) FROM three_files ORDER BY id",
        "SELECT /*+ REPARTITION(3, kind) */ id, kind FROM one_file",
    ):
        assert is_partitioned(spark.sql(statement)), statement


def test_a_sessions_own_choice_wins(spark):
    spark.conf.set("spark.sql.adaptive.coalescePartitions.enabled", False)
    assert is_partitioned(spark.sql(GROUPED.format("one_file")))


def test_a_function_still_sees_the_scans_own_tasks(spark):
    tasks = spark.sql("SELECT DISTINCT spark_partition_id() FROM counted ORDER BY 1").collect()
    assert [row[0] for row in tasks] == [0, 1, 2]
