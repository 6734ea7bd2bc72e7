"""What a start does with the scratch files that it finds."""

import pytest
from file_probes import write, write_zip
from pyspark.sql import SparkSession

pytestmark = pytest.mark.extended


def test_a_start_removes_a_crashed_server_s_files_and_no_others(server, start_server, tmp_path):
    # The operator's folder is also the shared server's, which stays alive.
    local, temporary = server.data_dir / "scratch", tmp_path / "tmp"
    for folder in (local, temporary):
        for name in ("notes.txt", "spark-of-the-operator/a", "blockmgr-1/a", "hearth-2/a"):
            write(folder, name, "the operator's")
    before = {*local.iterdir(), *temporary.iterdir()}

    def start():
        options = f"-XX:TieredStopAtLevel=1 -Djava.io.tmpdir={temporary}"
        return start_server("--conf", f"spark.local.dir={local}", env={"HEARTH_JAVA_OPTS": options})

    def added():
        # Quarkus keeps its cache of the console's files in a folder that all its programs share.
        return {*local.iterdir(), *temporary.iterdir()} - before - {temporary / "vertx-cache"}

    crashing = start()
    spark = SparkSession.builder.remote(crashing.connect_url).create()
    spark.addArtifacts(write_zip(tmp_path, "model.zip", {"weights": "1"}), archive=True)
    assert len(spark.range(9).repartition(2).collect()) == 9
    spark.client.set_retry_policies([])
    crashing.process.kill()
    crashing.process.wait()
    spark.stop()
    left = added()
    assert {path.parent for path in left} == {local, temporary}

    following = start()

    assert left & added() == set()
    assert following.stop() == 0
    assert added() == set()
    assert all(path.exists() for path in before)
    assert any((path / ".hearth-owner").exists() for path in before)


def test_an_unusable_temporary_folder_is_not_blamed_on_the_data(start_server, tmp_path):
    (tmp_path / "a-file").touch()
    temporary = tmp_path / "a-file" / "tmp"
    # Only SQLite fails, as under a mount with noexec.
    options = f"-Dorg.sqlite.tmpdir={temporary}"
    server = start_server(env={"HEARTH_JAVA_OPTS": options}, wait=False)
    assert server.process.wait(60) == 1
    line = server.output().splitlines()[-1]
    assert f"temporary folder {temporary}" in line and "delete" not in line
