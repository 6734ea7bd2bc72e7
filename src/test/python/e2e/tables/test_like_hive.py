"""Random commands get the answers that stock Spark gives with Hive's catalog.

HIVE_SEED chooses the commands, and HIVE_EPISODES their number. The episodes share no name, so one
difference does not hide those of the others.
"""

import contextlib
import difflib
import os
import random

import pytest
from harness import Server
from pyspark.sql import SparkSession

from tables.catalog_answers import Asker
from tables.catalog_commands import Episode
from tables.client_logs import silence_client_errors
from tables.stock_hive import stock_server

SEED = int(os.environ.get("HIVE_SEED", "13"))
EPISODES = int(os.environ.get("HIVE_EPISODES", "3"))
CONFS = {"spark.master": "local[2]", "spark.sql.shuffle.partitions": 1}
# The JVM encodes file names as its locale says.
ENV = {"LC_ALL": "C.UTF-8"}


@contextlib.contextmanager
def hearth_server(folder, confs, env):
    server = Server(folder, *(f"--conf={key}={value}" for key, value in confs.items()), env=env)
    try:
        yield server.wait_until_ready().connect_url
    finally:
        server.stop()


@contextlib.contextmanager
def asking(server, folder):
    folder.mkdir()
    with server(folder, CONFS, ENV) as url:
        spark = SparkSession.builder.remote(f"{url}/;user_id=ada").create()
        spark.client.set_retry_policies([])  # Or it retries a dead server for ten minutes.
        try:
            yield Asker(spark, folder).ask
        finally:
            spark.stop()


def record(ask, number):
    """An episode's commands, each with its answer."""
    script = []

    def send(command):
        script.append((command, ask(command)))
        return script[-1][1].error is None

    Episode(number, random.Random(f"{SEED} {number}"), send).play()
    return script


def replay(ask, script, transcript):
    """Describes each command that is answered differently."""
    differences = []
    with transcript.open("w", encoding="utf-8") as file:
        for number, (command, expected) in enumerate(script):
            actual = ask(command)
            changes = difflib.ndiff(expected.lines, actual.lines)
            lines = [line for line in changes if not line.startswith("?")]
            errors = [f"- {expected.error!r:.600}"] if expected.error else []
            errors += [f"+ {actual.error!r:.600}"] if actual.error else []
            heading = f"#{number} {command}"
            if actual != expected:
                lines += errors
                differing = [line for line in lines if not line.startswith(" ")]
                differences.append("\n    ".join([heading, *differing]))
            print(heading, *lines, sep="\n    ", file=file, flush=True)
    return differences


@pytest.mark.extended
@pytest.mark.timeout(240 + 120 * EPISODES)
def test_commands_are_answered_as_by_stock_spark_with_hive(tmp_path, monkeypatch):
    silence_client_errors(monkeypatch)
    with asking(stock_server, tmp_path / "stock") as ask:
        scripts = [record(ask, number) for number in range(EPISODES)]
    errors = [answer.error for script in scripts for _, answer in script]
    print(f"{len(errors)} commands, of which stock Spark refused {sum(map(bool, errors))}")
    assert errors.count(None) > len(errors) / 2, [error for error in errors if error][:5]

    report = []
    with asking(hearth_server, tmp_path / "hearth") as ask:
        for number, script in enumerate(scripts):
            transcript = tmp_path / f"episode-{number}.txt"
            if found := replay(ask, script, transcript):
                report += [f"\n{len(found)} differences in {transcript}. The first:", *found[:3]]
    if report:
        heading = f"HIVE_SEED={SEED}: - is stock Spark's answer, and + is Hearth's"
        pytest.fail("\n".join([heading, *report]), pytrace=False)
