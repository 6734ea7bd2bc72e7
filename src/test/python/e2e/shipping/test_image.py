"""The built image, run with the commands of docs/operating/containers.md."""

import contextlib
import json
import os
import re
import time
from pathlib import Path

import pytest
import requests
from harness import ROOT, eventually, free_ports
from packages.steps import PACKAGES
from pyspark.errors import PySparkException
from security.clients import bearer
from worker_probes import in_worker

from shipping import manual, programs, visitor
from shipping.manual import NAME

pytestmark = [pytest.mark.extended, pytest.mark.timeout(1800)]


def token_in(printed):
    return re.search(r"token=(\S+)", printed)[1]


class Container:
    def __init__(self, engine):
        self.engine, self.ports = engine, free_ports(2)
        self.admin_url = f"http://localhost:{self.ports[1]}"

    def start(self):
        self.engine(*manual.command("docker run --detach", *self.ports))
        visitor.wait_until_ready(self.admin_url, self.log)

    def log(self):
        done = self.engine.attempt("logs", NAME)
        return done.stdout + done.stderr

    def remove(self):
        self.engine.attempt("rm", "--force", "--volumes", NAME)
        self.engine.attempt("volume", "rm", NAME)


@pytest.fixture(scope="module")
def container(engine, image):
    container = Container(engine)
    container.remove()
    try:
        container.token = token_in(engine(*manual.command("docker run --rm")))
        container.start()
        yield container
    finally:
        container.remove()


@pytest.fixture
def spark(container):
    with visitor.closing(visitor.remote(container.ports[0], container.token)) as session:
        yield session


def test_it_runs_java_25_locked_down_and_logs_no_error(engine, container, spark):
    def look():
        capabilities = re.search(r"CapBnd:\s+(\w+)", Path("/proc/self/status").read_text())[1]
        return os.getuid(), int(capabilities, 16), bool(os.statvfs("/").f_flag & os.ST_RDONLY)

    assert in_worker(spark, look) == [10001, 0, True]
    assert ' version "25' in engine.attempt("exec", NAME, "/opt/java/bin/java", "-version").stderr
    status = f"{container.admin_url}/api/v1/status"
    assert requests.get(status, timeout=20).status_code == 401
    admin = bearer(token_in(engine(*manual.command("docker exec"))))
    heap = eventually(
        lambda: requests.get(status, headers=admin, timeout=20).json().get("heapBytes")
    )
    assert heap == 3 << 30
    assert visitor.errors_in(container.log()) == []


def test_the_server_uses_the_images_ahead_of_time_cache(engine, container):
    assert "ahead-of-time" not in container.log() and "[aot" not in container.log()
    assert engine("exec", NAME, "sh", "-c", "grep -ls /opt/hearth/aot/ /proc/[0-9]*/maps; true")


def test_a_user_is_confined_and_a_trusted_one_is_not(engine, container, spark):
    def reads_tokens():
        try:
            return Path("/var/lib/hearth/tokens").read_text().startswith("hearth-tokens")
        except PermissionError:
            return False

    query = "SELECT count(*) > 0 FROM text.`/var/lib/hearth/tokens`"
    token = token_in(engine("exec", NAME, "/opt/hearth/bin/hearth", "token", "tess", "trusted"))
    with visitor.closing(visitor.remote(container.ports[0], token)) as trusted:
        assert in_worker(trusted, reads_tokens) and trusted.sql(query).first()[0]
    assert not in_worker(spark, reads_tokens)
    with pytest.raises(PySparkException, match="INSUFFICIENT_PERMISSIONS"):
        spark.sql(query).collect()


def test_a_worker_that_fills_the_memory_limit_fails_alone(spark):
    def hoard():
        held = []
        for _ in range(70):
            held.append(b"x" * (100 << 20))
            time.sleep(0.1)

    with pytest.raises(PySparkException, match=r"hearth\.workers\.min-free-memory"):
        in_worker(spark, hoard)
    assert in_worker(spark, lambda: "alive") == "alive"


def test_the_wheels_of_the_usual_learners_run(spark):
    def predict():
        from lightgbm import LGBMRegressor
        from sklearn.linear_model import LinearRegression
        from xgboost import XGBRegressor

        models = LGBMRegressor(), LinearRegression(), XGBRegressor()
        return [round(float(one.fit([[1], [2]], [7, 7]).predict([[3]])[0])) for one in models]

    spark.conf.set(PACKAGES, "lightgbm scikit-learn xgboost-cpu")
    assert in_worker(spark, predict) == [7, 7, 7]


def test_a_new_container_on_the_same_volume_carries_on(engine, container, spark, tmp_path):
    visitor.settle(spark, tmp_path)
    engine("stop", NAME)
    assert engine.inspect(NAME)["State"]["ExitCode"] == 0
    engine("rm", "--volumes", NAME)
    container.start()
    visitor.check(spark)


def test_it_holds_each_of_sparks_jars_once(engine, image):
    find = ("/opt/hearth", "-name", "*spark-catalyst*.jar", "-printf", "%i\n")
    of_server, of_executors = engine("run", "--rm", "--entrypoint=find", image, *find).split()
    assert of_server == of_executors
    du = ("-sm", "--exclude=*.aot", "/opt/hearth")
    mebibytes = engine("run", "--rm", "--entrypoint=du", image, *du).split()[0]
    assert int(mebibytes) < 1000


def test_the_manuals_own_image_adds_a_package_and_git(engine, image, tmp_path):
    derived = f"{image}-derived"
    engine.derive(derived, manual.block("dockerfile"), tmp_path)
    try:
        check = "git --version && $HEARTH_PYTHON -c 'import sklearn' && id -u"
        assert engine("run", "--rm", "--entrypoint=sh", derived, "-c", check).endswith("10001\n")
    finally:
        engine("image", "rm", derived)


def test_compose_keeps_its_data_from_down_to_up(engine, image, tmp_path):
    ports = free_ports(2)
    shipped = (ROOT / "compose.yaml").read_text()
    (tmp_path / "compose.yaml").write_text(manual.renamed(shipped, *ports, f"{NAME}-compose"))
    override = {"services": {"hearth": engine.compose_service}}
    (tmp_path / "compose.override.yaml").write_text(json.dumps(override))

    with engine.compose() as (program, variables), contextlib.ExitStack() as stack:

        def compose(*arguments):
            return programs.run(*program, *arguments, env=variables, cwd=tmp_path, input="")

        def up():
            compose(*manual.command("docker compose up")[1:])
            visitor.wait_until_ready(f"http://localhost:{ports[1]}", lambda: compose("logs"))

        stack.callback(compose, "down", "--volumes")
        token = token_in(compose(*manual.command("docker compose run")[1:]))
        up()
        spark = stack.enter_context(visitor.closing(visitor.remote(ports[0], token)))
        visitor.settle(spark, tmp_path)
        compose("down")
        up()
        visitor.check(spark)
