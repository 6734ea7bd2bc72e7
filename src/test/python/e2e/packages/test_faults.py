"""Builds that go wrong, against an index on loopback that asks for a password."""

import os
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from harness import eventually
from package_index import PackageIndex, wheel
from pyspark.errors import PySparkException
from pyspark.sql.datasource import DataSource

from packages.steps import (
    PACKAGES,
    environment_of,
    environments,
    half_built,
    in_worker,
    installers,
    version_of,
    waits_of,
)

pytestmark = pytest.mark.extended
PASSWORD = "pw-of-the-index"
MEGABYTE = 1 << 20


@pytest.fixture(scope="module")
def index():
    with PackageIndex(PASSWORD) as running:
        running.add("base", "1.0")
        running.add("base", "2.0")
        running.add("needy", requires=["base<2"])
        running.add("foreign", tag="cp27-cp27m-win32")
        running.add_file("unbuilt", "unbuilt-1.0.tar.gz", b"never unpacked")
        yield running


@pytest.fixture(scope="module")
def server(start_server, index):
    return start_server(
        *("--master", "local[1]"),
        *("--conf", "hearth.packages.build-timeout=6s"),
        *("--conf", "hearth.packages.max-disk=26M"),
        *("--conf", f"hearth.packages.indexes={index.url}"),
        env={
            "HEARTH_PACKAGES_INDEXES": index.url.replace("/simple", "/overruled"),
            "PIP_EXTRA_INDEX_URL": index.url,
            "UV_HTTP_RETRIES": 0,
        },
    )


def failure_of(spark):
    with pytest.raises(PySparkException) as failed:
        in_worker(spark, lambda: 1)
    return failed.value


def assert_clean(server):
    eventually(lambda: not installers(server) and not half_built(server), 15)


@pytest.mark.parametrize(
    ("packages", "reason"),
    [
        ("bsae", "bsae was not found"),
        ("needy\nbase==2.0", "on base<2"),
        ("foreign", "no wheels with a matching"),
        ("unbuilt", "no usable wheels"),
        ("base==2.0 --hash=sha256:" + "0" * 64, "Hash mismatch"),
        ('base==2 ; python_version > "3" --hash=sha256:' + "0" * 64, "Hash mismatch"),
    ],
)
def test_a_set_that_cannot_be_installed_fails_only_python(spark, server, packages, reason):
    spark.conf.set(PACKAGES, packages)
    failure = failure_of(spark)
    assert failure.getCondition() == "PYTHON_ENVIRONMENT_UNAVAILABLE"
    assert reason in str(failure)
    assert spark.range(3).count() == 3
    listed = environment_of(server, spark)
    assert (listed["state"], reason in listed["error"]) == ("FAILED", True)
    assert_clean(server)

    spark.conf.set(PACKAGES, "needy")
    assert version_of(spark, "base") == "1.0"


def test_every_package_that_is_too_old_for_pyspark_is_named_at_once(spark, index):
    index.add("pandas", "2.1.2")
    index.add("protobuf", "5.29.5")
    index.add("tracker", requires=["protobuf<6"])
    spark.conf.set(PACKAGES, "pandas==2.1.2 tracker")
    failure = str(failure_of(spark))
    assert "PySpark needs pandas 2.2.0 or newer, and this set leads to 2.1.2" in failure
    assert "PySpark needs protobuf 6.33.5 or newer, and this set leads to 5.29.5" in failure


@pytest.mark.parametrize(
    ("version", "source", "reason"),
    [
        (
            "0.90",
            "import os; raise ImportError(f\"I see {os.environ.get('PIP_EXTRA_INDEX_URL')}\")",
            "zstandard fails with ImportError: I see None",
        ),
        ("0.91", "import os; os._exit(0)", "ended with status 0. It was importing pyspark"),
    ],
)
def test_a_set_in_which_no_worker_starts_is_refused(spark, server, index, version, source, reason):
    index.add("zstandard", version, source=source)
    spark.conf.set(PACKAGES, f"zstandard=={version}")
    failure = failure_of(spark)
    assert failure.getCondition() == "PYTHON_ENVIRONMENT_UNAVAILABLE"
    assert reason in str(failure) and f"this set has zstandard {version} for" in str(failure)
    assert environment_of(server, spark)["state"] == "FAILED"
    assert_clean(server)


def test_a_package_without_a_wheel_is_refused_with_both_remedies(spark):
    spark.conf.set(PACKAGES, "unbuilt")
    failure = str(failure_of(spark))
    assert "addArtifacts" in failure and "hearth.packages.allow-source-builds" in failure
    assert "--no-build" not in failure


def test_an_index_that_is_down_is_named_without_its_password(spark, server, index):
    digest = index.add("later")
    index.down = True
    try:
        spark.conf.set(PACKAGES, f"later==1.0 \\\n    --hash=sha256:{digest}")
        failure = str(failure_of(spark))
        shown = [failure, str(environments(server))]
    finally:
        index.down = False
    assert index.address in failure

    assert version_of(spark, "later") == "1.0"
    shown += [in_worker(spark, lambda: os.environ), str(spark.conf.getAll), server.output()]
    assert not [text for text in shown if PASSWORD in text]
    files = [one for one in server.data_dir.rglob("*") if one.is_file()]
    assert not [one for one in files if PASSWORD.encode() in one.read_bytes()]


def test_sql_reads_the_servers_settings_but_no_password_of_an_index(spark):
    def read(name):
        return spark.sql("SELECT '${" + name + "}'").first()[0]

    assert (read("env:UV_HTTP_RETRIES"), read("system:hearth.packages.max-disk")) == ("0", "26M")
    assert PASSWORD not in read("env:HEARTH_PACKAGES_INDEXES")
    assert PASSWORD not in read("env:PIP_EXTRA_INDEX_URL")
    assert PASSWORD not in read("system:hearth.packages.indexes")


def test_an_index_that_hangs_meets_the_time_limit_and_delays_nobody(connect, server, index):
    stuck, other = connect("ada"), connect("bob")
    index.add("quick")
    stall = index.stall("/simple/stuck/")
    with ThreadPoolExecutor() as pool:
        stuck.conf.set(PACKAGES, "stuck")
        assert stall.reached.wait(30), "The write itself begins the build"
        waiting = pool.submit(failure_of, stuck)
        other.conf.set(PACKAGES, "quick")
        # The server has one task slot.
        assert version_of(other, "quick") == "1.0"
        assert environment_of(server, stuck)["state"] == "BUILDING"
        assert "hearth.packages.build-timeout" in str(waiting.result(60))
    assert_clean(server)


def test_an_interrupt_stops_the_build(spark, server, index):
    index.add("slow")
    stall = index.stall("/files/slow-1.0-py3-none-any.whl")
    spark.conf.set(PACKAGES, "slow")
    assert stall.reached.wait(30)
    assert half_built(server)
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(failure_of, spark)
        eventually(lambda: waits_of(server, spark) == ["environment"], 5)
        spark.interruptAll()
        assert "OPERATION_CANCELED" in str(waiting.result(30))
    assert environment_of(server, spark) == {}
    assert_clean(server)

    stall.released.set()
    assert version_of(spark, "slow") == "1.0"


def test_sessions_share_one_build_that_outlives_the_first_of_them(connect, server, index):
    first, second = connect("ada"), connect("bob")
    index.add("shared")
    download = "/files/shared-1.0-py3-none-any.whl"
    stall = index.stall(download)
    first.conf.set(PACKAGES, "shared\nbase")
    assert stall.reached.wait(30)
    second.conf.set(PACKAGES, "Base shared  # the same")
    eventually(lambda: len(environment_of(server, first)["sessions"]) == 2)
    first.conf.unset(PACKAGES)
    stall.released.set()

    module = Path(version_of(second, "shared", "__file__"))
    assert index.requests.count(download) == 1
    assert not (module.stat().st_mode | module.parent.stat().st_mode) & stat.S_IWUSR
    assert [one.name.split(".")[0] for one in module.parent.glob("__pycache__/*")] == ["__init__"]


def test_a_session_keeps_its_versions_after_a_release(connect, server, index, admin):
    early, late = connect("ada"), connect("bob")
    index.add("moving", "1.0")
    early.conf.set(PACKAGES, "moving")
    eventually(lambda: environment_of(server, early).get("state") == "READY")
    path = f"/python-environments/{environment_of(server, early)['id']}"
    index.add("moving", "2.0")
    early.conf.unset(PACKAGES)
    assert admin("DELETE", path).status_code == 204

    for session in (late, early):
        session.conf.set(PACKAGES, "moving")
    assert [version_of(session, "moving") for session in (early, late)] == ["1.0", "2.0"]


def test_the_list_says_what_a_removal_frees_and_what_the_store_takes(spark, server, index, admin):
    def on_disk():
        files = [one.lstat() for one in server.data_dir.glob("python/**/*") if not one.is_dir()]
        return sum({one.st_ino: one.st_size for one in files}.values())

    def listed():
        return admin("GET", "/python-environments").json()

    index.add("common", padding=MEGABYTE)
    ids = []
    for packages in ("common", "common base"):
        spark.conf.set(PACKAGES, packages)
        eventually(lambda: environment_of(server, spark).get("state") == "READY")
        ids.append(environment_of(server, spark)["id"])
    assert_clean(server)
    eventually(lambda: abs(listed()["usedDiskBytes"] - on_disk()) < 1000)

    before = on_disk()
    (first,) = (one for one in listed()["environments"] if one["id"] == ids[0])
    assert first["requested"] == ["common"]
    assert admin("DELETE", f"/python-environments/{ids[0]}").status_code == 204
    assert first["freedBytes"] == pytest.approx(before - on_disk(), abs=1000)
    assert first["freedBytes"] < MEGABYTE < first["sizeBytes"]


def test_the_cap_evicts_the_least_recently_used_that_nobody_holds(connect, server, index):
    def build(spark, name):
        spark.conf.set(PACKAGES, name)
        eventually(lambda: environment_of(server, spark).get("state") == "READY")

    def on_disk():
        return {
            line[:4] for one in environments(server) for line in one["packages"] if "big" in line
        }

    for number in range(4):
        index.add(f"big{number}", padding=7 * MEGABYTE)
    index.add("huge", padding=20 * MEGABYTE)
    holder, other = connect("ada"), connect("bob")
    build(holder, "big0")
    for name in ("big1", "big2", "big1", "big3"):
        build(other, name)
    eventually(lambda: on_disk() == {"big0", "big1", "big3"})

    other.conf.set(PACKAGES, "huge")
    assert "hearth.packages.max-disk" in str(failure_of(other))
    assert version_of(holder, "big0") == "1.0"
    assert_clean(server)


def test_a_failure_while_planning_has_the_same_condition(spark):
    class Source(DataSource):
        def schema(self):
            return "id long"

    spark.dataSource.register(Source)
    spark.conf.set(PACKAGES, "bsae")
    with pytest.raises(PySparkException, match="(?s)PYTHON_ENVIRONMENT_UNAVAILABLE.*bsae"):
        spark.read.format("Source").load().collect()


def test_markers_choose_among_wheels_and_among_hashes(spark, tmp_path):
    files = [wheel(tmp_path, "twice", version) for version in ("1.0+mine", "2.0")]
    spark.addArtifacts(*map(str, files), file=True)
    lines = [
        f'{files[0].name} ; python_version >= "3"',
        f'{files[1].name} ; python_version < "3"',
        "needy",
        'base==2.0 ; python_version < "3" --hash=sha256:' + "0" * 64,
    ]
    spark.conf.set(PACKAGES, "\n".join(lines))
    assert [version_of(spark, name) for name in ("twice", "base")] == ["1.0+mine", "1.0"]


def test_no_url_is_followed(spark, index, tmp_path):
    url = f"http://{index.address}/files/elsewhere-1.0-py3-none-any.whl"
    with pytest.raises(PySparkException, match="allow-urls"):
        spark.conf.set(PACKAGES, f"elsewhere @ {url}")
    file = wheel(tmp_path, "mine", "1.0", requires=[f"elsewhere @ {url}"])
    spark.addArtifacts(str(file), file=True)
    spark.conf.set(PACKAGES, file.name)
    assert "allow-urls" in str(failure_of(spark))
    assert not [path for path in index.requests if "elsewhere" in path]
