"""On Java 25, the first start makes the ahead-of-time cache, and the guards hold with it."""

import re
from pathlib import Path

import pytest
from pyspark.errors import PySparkException

from shipping import visitor
from shipping.engine import TOOLS

pytestmark = [pytest.mark.extended, pytest.mark.timeout(900)]

MAKING = "making Java's ahead-of-time cache"


def test_it_is_made_once_without_the_operators_settings(start_server, tmp_path):
    folder = tmp_path / "a cache"
    env = {
        "JAVA_HOME": TOOLS / "lib/jvm",
        "HEARTH_AOT_CACHE": folder,
        "HEARTH_DATA_DIR": tmp_path / "data",
        "AWS_SECRET_ACCESS_KEY": "an-operators-secret",
    }
    first = start_server(env=env, wait=False).wait_until_ready(600)
    assert MAKING in first.output() and first.stop() == 0
    (cache,) = folder.glob("*.aot")
    assert b"an-operators-secret" not in cache.read_bytes()

    making = start_server("token", "ada", "user,admin", env=env, wait=False)
    assert making.process.wait(60) == 0
    token = re.search(r"token=(\S+)", making.output())[1]
    second = start_server(env=env)
    assert MAKING not in second.output() and "[aot" not in second.output()
    assert str(cache) in Path(f"/proc/{second.pid}/maps").read_text()
    with visitor.closing(visitor.remote(second.connect_port, token)) as spark:
        assert spark.range(3).count() == 3
        with pytest.raises(PySparkException, match="INSUFFICIENT_PERMISSIONS"):
            spark.read.text(str(tmp_path / "data/tokens")).collect()
        with pytest.raises(PySparkException, match="overlaps"):
            spark.sql(f"GRANT WRITE FILES ON LOCATION '{folder}' TO ada")
