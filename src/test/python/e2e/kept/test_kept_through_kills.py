"""Three kept streams of a confined user go through seeded kills and stops, with no client.

KILLS sets the number of rounds, and KILL_SEED their moments.
"""

import os
import random
import signal
import time
from collections import Counter

import pytest
from confinement.site import Site
from harness import eventually
from package_index import PackageIndex
from packages.steps import PACKAGES
from pyspark.sql import functions as F

from kept.feeds import Api, Feed

KILLS = int(os.environ.get("KILLS", "20"))
SEED = int(os.environ.get("KILL_SEED", "26"))
KEY = "a-made-up-key"


def stamp_column():
    """Needs the session's package, its upload and its secret."""

    def stamp(n):
        import shout
        import stamps

        return shout.loudly(stamps.stamp(n, os.environ["KEY"]))

    return F.udf(stamp)("n").alias("stamp")


def start_table(spark, feed):
    feed.writer(feed.read(spark).select("n", stamp_column())).toTable(feed.name)


def start_merge(spark, feed):
    table = feed.name
    spark.sql(f"CREATE TABLE {table} (n long, stamp string) USING delta")
    spark.udf.register("same", lambda n: n, "long")

    def merge(batch, _):
        import shout
        import stamps

        prefix = shout.loudly(stamps.stamp("", os.environ["KEY"]))
        batch.createOrReplaceTempView("updates")
        batch.sparkSession.sql(
            f"MERGE INTO {table} t"
            " USING (SELECT same(n) AS n, :prefix || n AS stamp FROM updates) u ON t.n = u.n"
            " WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
            {"prefix": prefix},
        )

    feed.writer(feed.read(spark)).foreachBatch(merge).start()


def start_state(spark, feed):
    def number(key, frames, state):
        """Numbers the rows of each group, so a state that is lost or applied twice shows."""
        (count,) = state.get if state.exists else (0,)
        for frame in frames:
            yield frame.assign(place=range(count, count + len(frame)))
            count += len(frame)
        state.update((count,))

    grouped = feed.read(spark).select("n", stamp_column(), (F.col("n") % 3).alias("part"))
    numbered = grouped.groupBy("part").applyInPandasWithState(
        number, "n long, stamp string, part long, place long", "count long", "append", "NoTimeout"
    )
    feed.writer(numbered).toTable(feed.name)


STARTS = {"plain": start_table, "merged": start_merge, "stateful": start_state}


@pytest.fixture
def site(tmp_path):
    with PackageIndex() as index:
        index.add("stamps", source="def stamp(n, key): return f'{key[::-1]}/{n}'")
        running = Site(
            tmp_path,
            "--delta",
            "--conf=spark.sql.sources.default=parquet",
            env={"HEARTH_PACKAGES_INDEXES": index.url},
        )
        running.index = index
        yield running
        running.close()


@pytest.mark.extended
@pytest.mark.timeout(1500)
def test_every_row_arrives_once(site, tmp_path):
    api = Api(site, site.tokens.add("ada", "user"))
    assert api("PUT", "/secrets/stamp_key", {"value": KEY}).status_code == 204
    spark = site.session("ada", "user")
    spark.conf.set("spark.hearth.python.envFrom.KEY", "stamp_key")
    spark.conf.set(PACKAGES, "stamps")
    (tmp_path / "shout.py").write_text("loudly = str.upper")
    spark.addArtifact(str(tmp_path / "shout.py"), pyfile=True)
    feeds = [Feed(site.home(), name) for name in STARTS]
    for feed in feeds:
        STARTS[feed.name](spark, feed)
    site.sessions.pop().stop()
    site.index.down = True

    chance, cut_short = random.Random(SEED), Counter()

    def feed_until(condition):
        def step():
            for feed in feeds:
                feed.send(5)
            return condition()

        try:
            eventually(step, 120, pause=0.25)
        except AssertionError:
            pytest.fail(f"No progress: {api.streams()}")

    for round_ in range(KILLS):
        how = chance.choice([signal.SIGKILL] * 3 + [signal.SIGTERM])
        # The end comes while the streams resume, or shortly after one of them has committed.
        awaited = chance.choice([None, None, feeds[0], feeds[0], feeds[2], feeds[1]])
        delay, began = chance.uniform(0, 2) if awaited else chance.uniform(1, 8), time.monotonic()
        if awaited:
            before = awaited.batches()
            feed_until(lambda feed=awaited, before=before: feed.batches() > before)
        moment = time.monotonic() + delay
        feed_until(lambda moment=moment: time.monotonic() > moment)
        assert [one for one in api.streams().values() if one["restarts"]] == []
        site.end(how)
        cut_short.update(feed.name for feed in feeds if feed.batches("offsets") > feed.batches())
        site.start()
        committed = [feed.batches() for feed in feeds]
        print(f"Round {round_}: {how.name}, {time.monotonic() - began:.0f} s, batches {committed}")

    print(f"{feeds[0].sent} rows each. Ends with a batch open: {dict(cut_short)}")
    spark = site.session("ada", "user")
    queries = spark.streams.active
    assert sorted(query.name for query in queries) == sorted(STARTS)
    for query in queries:
        query.processAllAvailable()
    for feed in feeds:
        rows = sorted(tuple(row) for row in spark.table(feed.name).select("n", "stamp").collect())
        assert rows == [(n, f"{KEY[::-1].upper()}/{n}") for n in range(feed.sent)], feed.name
    places = sorted(tuple(row) for row in spark.table("stateful").select("part", "place").collect())
    assert places == sorted((n % 3, n // 3) for n in range(feeds[2].sent))
    assert KILLS < 20 or cut_short.keys() == STARTS.keys()
