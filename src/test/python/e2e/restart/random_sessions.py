"""Random sequences of changes to a session, and what a client can see of it afterwards."""

import os
import random

from probes import PREFIX
from pyspark.errors import PySparkException
from pyspark.sql import functions as F

# Few names, so that each is often replaced or dropped while something is bound to it.
VIEWS, FUNCTIONS, VARIABLES = ("va", "vb", "vc"), ("fa", "fb"), ("xa", "xb")
CONFS = {
    "spark.sql.ansi.enabled": ("true", "false"),
    "spark.sql.session.timeZone": ("Asia/Tokyo", "America/Lima"),
    "spark.sql.legacy.sizeOfNull": ("true", "false"),
    PREFIX + "STEP": ("100", "200"),
}


def expression(dice, column="n"):
    term = dice.choice(
        [
            f"{dice.choice(FUNCTIONS)}({column})",
            dice.choice(VARIABLES),
            "hour(timestamp_seconds(0))",
            "coalesce(size(CAST(NULL AS ARRAY<INT>)), 9)",
            f"(SELECT max(n) FROM {dice.choice(VIEWS)})",
        ]
    )
    return f"bigint({column} + {term})"


def set_conf(dice):
    key = dice.choice(list(CONFS))
    value = dice.choice([*CONFS[key], None])
    return lambda spark: spark.conf.set(key, value) if value else spark.conf.unset(key)


def sql(text):
    return lambda spark: spark.sql(text).collect()


def sql_view(dice):
    name, source = dice.sample(VIEWS, 2)
    query = f"SELECT {expression(dice)} AS n FROM {source}"
    return sql(f"CREATE OR REPLACE TEMPORARY VIEW {name} AS {query}")


def frame_view(dice):
    name, source, column = dice.choice(VIEWS), dice.choice(VIEWS), expression(dice)
    return lambda spark: (
        spark.table(source).select(F.expr(column).alias("n")).createOrReplaceTempView(name)
    )


def local_view(dice, name=None):
    name, data = name or dice.choice(VIEWS), [(dice.randrange(100),) for _ in range(2)]
    return lambda spark: spark.createDataFrame(data, "n long").createOrReplaceTempView(name)


def python_function(dice):
    name, step = dice.choice(FUNCTIONS), dice.randrange(100)
    return lambda spark: (
        spark.udf.register(
            name, lambda n: (n or 0) + step + int(os.environ.get("STEP", 0)), "long"
        ).deterministic
    )


def sql_function(dice, name=None):
    name, step = name or dice.choice(FUNCTIONS), dice.randrange(100)
    head = f"CREATE OR REPLACE TEMPORARY FUNCTION {name}(p BIGINT) RETURNS BIGINT"
    return sql(f"{head} RETURN p + {step} + hour(timestamp_seconds(0))")


def declare(dice, name=None):
    return sql(f"DECLARE OR REPLACE {name or dice.choice(VARIABLES)} = {dice.randrange(100)}L")


def assign(dice):
    query = f"SELECT max(n) + 1 FROM {dice.choice(VIEWS)}"
    return sql(f"SET VARIABLE {dice.choice(VARIABLES)} = {dice.choice([f'({query})', 'DEFAULT'])}")


def remove(dice):
    return sql(
        dice.choice(
            [
                f"DROP VIEW {dice.choice(VIEWS)}",
                "ALTER VIEW {} RENAME TO {}".format(*dice.sample(VIEWS, 2)),
                f"DROP TEMPORARY FUNCTION {dice.choice(FUNCTIONS)}",
                f"DROP TEMPORARY VARIABLE {dice.choice(VARIABLES)}",
            ]
        )
    )


KINDS = [set_conf, set_conf, sql_view, frame_view, frame_view, frame_view, local_view]
KINDS += [python_function, sql_function, declare, assign, remove]


def outcome(step, spark):
    try:
        return step(spark)
    except PySparkException as error:
        return error.getCondition()


def play(steps, spark):
    return [outcome(step, spark) for step in steps]


def observe(spark):
    queries = [f"SELECT * FROM {name} ORDER BY n" for name in VIEWS]
    queries += [f"SELECT {name}(1L)" for name in FUNCTIONS]
    queries += [f"SELECT {name}" for name in VARIABLES]
    return play(map(sql, queries), spark), [spark.conf.get(key, None) for key in CONFS]


def story(seed):
    dice = random.Random(seed)
    before = [local_view(dice, name) for name in VIEWS]
    before += [sql_function(dice, name) for name in FUNCTIONS]
    before += [declare(dice, name) for name in VARIABLES]
    before += [dice.choice(KINDS)(dice) for _ in range(14)]
    after = [dice.choice(KINDS)(dice) for _ in range(3)]

    def as_if_never_interrupted(server, folder):
        restored = server.connect()
        outcomes = play(before, restored)
        yield
        unbroken = server.connect("bob")
        assert play(before, unbroken) == outcomes
        # No view has been read yet, so these changes meet the ones that are still to be analyzed.
        assert play(after, restored) == play(after, unbroken)
        assert observe(restored) == observe(unbroken)

    as_if_never_interrupted.__name__ += f"_{seed}"
    return as_if_never_interrupted
