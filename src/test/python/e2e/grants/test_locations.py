"""A granted location opens a folder, and nothing of the server's."""

import pytest

from grants.team import new_database, refused

pytestmark = [pytest.mark.extended, pytest.mark.timeout(300)]


@pytest.mark.parametrize("format", ["csv", "delta"])
def test_reading_and_writing_are_granted_apart(bob, root, tmp_path, format):
    root(f"GRANT ALL PRIVILEGES ON LOCATION '{tmp_path}/' TO root")
    data, table = f"{tmp_path}/data", f"{new_database(bob)}.t"
    root.spark.range(2).write.format(format).save(data)

    def read():
        return bob.spark.read.format(format).load(data).count()

    writes = [
        lambda: bob.spark.range(1).write.format(format).mode("append").save(data),
        lambda: bob(f"CREATE TABLE {table} USING {format} LOCATION '{data}'"),
    ]
    if format == "delta":
        writes.append(lambda: bob(f"DELETE FROM delta.`{data}` WHERE id = 5"))
    else:
        view = f"CREATE OR REPLACE TEMPORARY VIEW v USING csv OPTIONS (path '{data}')"
        writes.append(lambda: bob(view) + bob("INSERT INTO v SELECT 'x' WHERE false"))
    refused(read)
    root(f"GRANT READ FILES ON LOCATION 'file:{tmp_path}' TO bob")
    assert read() == 2
    for write in writes:
        refused(write)
    root(f"GRANT WRITE FILES ON LOCATION '{tmp_path}' TO bob")
    for write in writes:
        write()
    frame = bob.spark.read.format(format).load(data)
    assert frame.count() == 3
    bob(f"DROP TABLE {table}")
    root(f"REVOKE ALL PRIVILEGES ON LOCATION '{tmp_path}' FROM bob")
    refused(frame.count)


def test_a_link_or_a_neighbour_is_not_granted(server, bob, root, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/link.txt").symlink_to(server.secret_file)
    (tmp_path / "in2").write_text("x")
    root(f"GRANT READ FILES ON LOCATION '{tmp_path}/in' TO bob")
    for path in ("in/link.txt", "in", "in2", "in/../in2", "in*"):
        refused(lambda path=path: bob.spark.read.text(f"{tmp_path}/{path}").collect())


def test_a_user_grants_within_their_home(server, ada, bob):
    ada.spark.range(2).write.parquet("outbox/x")
    ada("GRANT READ FILES ON LOCATION 'outbox' TO bob")
    outbox = server.home("ada") / "outbox"
    assert ada("SHOW GRANTS ON LOCATION 'outbox'") == [
        ("bob", "READ FILES", "LOCATION", f"{outbox}")
    ]
    assert bob.spark.read.parquet(f"{outbox}/x").count() == 2
    bob.may_not(f"GRANT READ FILES ON LOCATION '{outbox}' TO cy")
    ada.may_not("GRANT READ FILES ON LOCATION '../bob' TO ada")


def test_not_even_an_admin_opens_the_servers_files(server, root):
    data = server.data_dir
    for place in ("/", "/proc/self", data, data / "warehouse/x.db", data / "homes", server.folder):
        assert "overlaps" in root.may_not(f"GRANT READ FILES ON LOCATION '{place}' TO bob")
