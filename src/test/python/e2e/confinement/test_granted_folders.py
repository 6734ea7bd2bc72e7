"""A confined user's workers get the local folders that were granted, and lose them again."""

import errno
import os
import tempfile
from pathlib import Path

import pytest
from harness import eventually
from worker_probes import all_end, in_worker, worker_pid

from confinement.test_secrets import fork_servers


def abilities(spark, folder):
    """What a worker can do there. The folder holds the file `given`."""

    def attempt():
        linked = Path(tempfile.mkdtemp())
        (linked / "link").symlink_to("/etc/passwd")
        actions = {
            "read": (folder / "given").read_text,
            "write": lambda: (folder / "made").write_text("made"),
            "link": lambda: (folder / "link").symlink_to("/etc/passwd"),
            "move a link in": lambda: linked.rename(folder / "linked"),
            "link out": lambda: os.link(folder / "given", Path.home() / linked.name),
            "fifo": lambda: os.mkfifo(folder / "fifo"),
        }
        done = []
        for name, action in actions.items():
            try:
                action()
            except OSError as error:
                assert error.errno in (errno.EACCES, errno.EXDEV), error
                continue
            done.append(name)
        return done

    return in_worker(spark, attempt)


def test_reading_and_writing_are_granted_and_revoked_apart(spark, connect, tmp_path):
    (tmp_path / "given").write_text("given")
    bob = connect("bob")
    assert abilities(bob, tmp_path) == []
    spark.sql(f"GRANT READ FILES ON LOCATION '{tmp_path}' TO bob")
    assert abilities(bob, tmp_path) == ["read"]
    spark.sql(f"GRANT WRITE FILES ON LOCATION '{tmp_path}' TO bob")
    assert abilities(bob, tmp_path) == ["read", "write"]

    tmp_path.rename(f"{tmp_path}.old")
    tmp_path.mkdir()
    (tmp_path / "given").write_text("replaced")
    assert abilities(bob, tmp_path) == ["read", "write"]

    worker = worker_pid(bob)
    spark.sql(f"REVOKE READ FILES ON LOCATION '{tmp_path}' FROM bob")
    assert abilities(bob, tmp_path) == ["write"]
    assert all_end([worker])
    spark.sql(f"REVOKE WRITE FILES ON LOCATION '{tmp_path}' FROM bob")


@pytest.mark.extended
def test_no_fork_server_keeps_a_folder_after_its_group_has_lost_a_user(
    server, connect, admin, tmp_path
):
    (tmp_path / "given").write_text("given")
    operator = server.session("grace", "user,admin")
    operator.sql("CREATE GROUP landing")
    operator.sql("ALTER GROUP landing ADD USER carl")
    for place in (tmp_path, tmp_path.with_name("missing"), "s3a://bucket/prefix"):
        operator.sql(f"GRANT READ FILES ON LOCATION '{place}' TO landing")
    carl = connect("carl", {"spark.hearth.python.preload": "json"})
    assert abilities(carl, tmp_path) == ["read"]
    holders = [worker_pid(carl), *eventually(lambda: fork_servers(admin, carl))]

    operator.sql("ALTER GROUP landing DROP USER carl")
    assert all_end(holders)
    assert abilities(carl, tmp_path) == []
