"""A session's packages on a server with the default settings, and so with the real index."""

import sys

import pytest
from harness import eventually
from package_index import wheel
from pyspark.errors import PySparkException

from packages.steps import PACKAGES, environment_of, environments, in_worker, version_of


def test_two_users_run_two_versions_and_a_third_sees_neither(connect):
    ada, bob, eve = connect("ada"), connect("bob"), connect("eve")
    ada.conf.set(PACKAGES, "\ufeff# mine\r\ntabulate==0.8.10\r\n\r\npyspark==3.5.1\r\n")
    bob.sql(f"SET {PACKAGES}=tabulate==0.9.0, inflection")

    assert version_of(ada, "tabulate", "__version__") == "0.8.10"
    assert version_of(bob, "tabulate", "__version__") == "0.9.0"
    assert version_of(ada, "pyspark", "__version__") == ada.version
    assert version_of(ada, "pandas", "__file__") == version_of(eve, "pandas", "__file__")
    with pytest.raises(PySparkException, match="No module named 'tabulate'"):
        version_of(eve, "tabulate", "__version__")


def test_a_line_that_is_no_requirement_is_refused_at_every_kind_of_write(connect):
    spark = connect()
    for write in (spark.conf.set, lambda key, value: spark.sql(f"SET {key}={value}")):
        with pytest.raises(PySparkException, match=r"Line 1 \(six=1.16\) is no req") as refused:
            write(PACKAGES, "six=1.16")
        assert refused.value.getCondition() == "INVALID_SPARK_CONFIG.INVALID_PYTHON_PACKAGES"
    with pytest.warns(Warning, match="holds an option"):
        connect(options={PACKAGES: "--pre"})
    assert spark.conf.get(PACKAGES, "unset") == "unset"


def test_an_uploaded_wheel_is_known_by_its_content(spark, server, tmp_path):
    first = wheel(tmp_path / "a", "mine", "1.0", source="BUILD = 1", requires=["numpy"])
    spark.conf.set(PACKAGES, f"dist/{first.name}")
    with pytest.raises(PySparkException, match="no upload named mine-1.0.*file=True"):
        version_of(spark, "mine")
    failed = environment_of(server, spark)
    assert (failed["state"], "no upload named" in failed["error"]) == ("FAILED", True)

    spark.addArtifacts(str(first), file=True)
    assert version_of(spark, "mine", "BUILD") == "1"
    spark.addArtifacts(str(wheel(tmp_path / "b", "mine", "1.0", source="BUILD = 2")), file=True)
    assert version_of(spark, "mine", "BUILD") == "2"
    assert first.name in environment_of(server, spark)["packages"]


def test_an_environment_is_listed_and_can_be_deleted_once_unused(connect, server, admin, tmp_path):
    spark, file = connect("ann"), wheel(tmp_path, "listed", "1.0")
    spark.addArtifacts(str(file), file=True)
    spark.conf.set(PACKAGES, file.name)
    eventually(lambda: environment_of(server, spark).get("state") == "READY")
    listed = environment_of(server, spark)
    path = f"/python-environments/{listed['id']}"
    assert listed["sessions"] == [{"userId": "ann", "sessionId": spark.session_id}]
    assert listed["sizeBytes"] > file.stat().st_size
    assert in_worker(spark, lambda: sys.version).startswith(listed["python"] + ".")
    assert admin("DELETE", path).status_code == 409

    admin("DELETE", f"/sessions/{spark.session_id}", params={"user": "ann"})
    eventually(lambda: admin("DELETE", path).status_code == 204)
    assert admin("DELETE", path).status_code == 404
    assert listed["id"] not in [one["id"] for one in environments(server)]
    assert not list(server.data_dir.glob(f"python/environments/{listed['id']}*"))
    audit = "".join(one.read_text() for one in server.data_dir.rglob("audit*") if one.is_file())
    assert "DeletePythonEnvironment" in audit


@pytest.mark.extended
def test_a_session_may_have_another_numpy_but_none_that_pyspark_cannot_use(spark):
    spark.conf.set(PACKAGES, "numpy==1.26.4")
    assert version_of(spark, "numpy", "__version__") == "1.26.4"
    assert spark.range(3).mapInPandas(lambda frames: frames, "id long").count() == 3
    spark.conf.set(PACKAGES, "pyarrow==17.0.0")
    with pytest.raises(PySparkException, match="pyarrow>=18"):
        version_of(spark, "pyarrow", "__version__")
