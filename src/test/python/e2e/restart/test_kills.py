"""The server is killed at seeded moments, while clients change their state and append to tables.

KILLS sets the number of rounds, and KILL_SEED the moments and the clients' steps.
"""

import itertools
import os
import random
import time
from collections import Counter
from threading import Event

import pytest
from harness import eventually
from probes import PREFIX
from pyspark.errors import PySparkException

from restart.servers import Restartable
from restart.stories import in_background

KILLS = int(os.environ.get("KILLS", "5"))
SEED = int(os.environ.get("KILL_SEED", "15"))
NAMES = ("a", "b", "c")


class Client:
    """Knows, for each thing that it changes, the values that the thing may have now."""

    def __init__(self, server, user):
        self.spark = server.connect(user, eager=True)
        self.random = random.Random(f"{SEED} {user}")
        self.numbers = itertools.count()
        self.possible = {}
        self.tally = Counter()

    def change(self, thing, value, work):
        before = self.possible.get(thing, {None})
        try:
            work()
        except PySparkException as error:
            if not (error.getCondition() or "").startswith("SERVER_RESTARTED."):
                raise
            self.possible[thing] = before | {value}
            self.tally["unknown"] += 1
        else:
            self.possible[thing] = {value}
            self.tally["acknowledged"] += 1

    def work_until(self, pause):
        while not pause.is_set():
            self.step()

    def verify(self):
        found = self.read()
        for thing in {*found, *self.possible}:
            assert found.get(thing) in self.possible.get(thing, {None}), thing
            self.possible[thing] = {found.get(thing)}


class Changer(Client):
    def step(self):
        spark, name, value = self.spark, self.random.choice(NAMES), str(next(self.numbers))
        view = spark.range(1).selectExpr(f"'{value}'")
        steps = [
            (PREFIX + name, value, lambda: spark.conf.set(PREFIX + name, value)),
            (PREFIX + name, None, lambda: spark.conf.unset(PREFIX + name)),
            (f"own.{name}", value, lambda: spark.sql(f"SET own.{name}={value}")),
            (f"own.{name}", None, lambda: spark.sql(f"RESET own.{name}")),
            (name, value, lambda: view.createOrReplaceTempView(name)),
            (name, None, lambda: spark.catalog.dropTempView(name)),
        ]
        self.change(*self.random.choice(steps))

    def read(self):
        keys = [prefix + name for prefix in (PREFIX, "own.") for name in NAMES]
        views = [name for name in NAMES if self.spark.catalog.tableExists(name)]
        return {
            **{key: self.spark.conf.get(key, None) for key in keys},
            **{name: self.spark.table(name).first()[0] for name in views},
        }


class Appender(Client):
    def __init__(self, server, user):
        super().__init__(server, user)
        self.table = f"of_{user}"
        self.spark.sql(f"CREATE TABLE {self.table} (id BIGINT) USING parquet")

    def step(self):
        spark, number = self.spark, next(self.numbers)
        row = spark.range(number, number + 1, 1, 1)
        ways = [
            lambda: row.write.mode("append").saveAsTable(self.table),
            lambda: spark.sql(f"INSERT INTO {self.table} VALUES ({number})"),
        ]
        self.change(number, 1, self.random.choice(ways))

    def read(self):
        """How often each number was appended."""
        return Counter(row.id for row in self.spark.table(self.table).collect())


@pytest.mark.extended
@pytest.mark.timeout(120 + 90 * KILLS)
def test_no_change_is_lost_or_made_twice(tmp_path, request):
    server = Restartable(tmp_path, "--master", "local[2]")
    request.addfinalizer(server.close)
    clients = [Changer(server, "ada"), Changer(server, "bob"), Appender(server, "cleo")]
    moments = random.Random(SEED)
    for _ in range(KILLS):
        pause = Event()
        before = [one.tally["acknowledged"] for one in clients]
        working = [
            in_background(lambda one=one, pause=pause: one.work_until(pause)) for one in clients
        ]
        eventually(
            lambda working=working, before=before: (
                any(one.done() for one in working)
                or all(
                    one.tally["acknowledged"] > n for one, n in zip(clients, before, strict=True)
                )
            )
        )
        time.sleep(moments.uniform(0, 1.5))
        server.process.kill()
        pause.set()
        server.restart()
        for one in working:
            one.result(80)
        for one in [in_background(client.verify) for client in clients]:
            one.result(80)
    for one in clients:
        print(f"{KILLS} kills, {type(one).__name__}: {dict(one.tally)}")
