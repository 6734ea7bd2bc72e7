"""What was stored earlier or by others, and what a restart brings back."""

import shutil
import signal

import pytest
from confinement.site import Site
from released import tables

from grants.team import User, refused, salaries

pytestmark = [pytest.mark.extended, pytest.mark.timeout(300)]


def test_a_released_data_folder_stays_open_but_lost_grants_open_nothing(tmp_path):
    tables.unpack()
    server = Site(tmp_path, env={"HEARTH_DATA_DIR": tables.DATA})
    try:
        bob, cy, root = User(server, "bob"), User(server, "cy"), User(server, "root", "user,admin")
        listing = "SELECT database, name FROM hearth.system.tables"
        assert bob(listing) == root(listing) and ("default", "odd") in bob(listing)
        bob("INSERT INTO odd VALUES (3, 4)")
        assert bob("SELECT Upper.One(), count(*) FROM odd") == [(1, 2)]
        for db, view in bob(f"{listing} WHERE format = 'view'"):
            count = f"SELECT count(*) FROM {db}.{view}"
            assert bob(count) == root(count)
        bob.may_not("DROP TABLE odd")
        bob("CREATE TABLE moves.new AS SELECT 1 AS a")
        cy.may_not("FROM moves.new")

        bob.spark.table("odd").createTempView("held")
        frame = bob.spark.table("odd")
        root("REVOKE ALL PRIVILEGES ON TABLE odd FROM users")
        server.restart()
        refused(frame.collect)
        bob.may_not("FROM held")
        assert bob("FROM moves.new") == [(1,)]
        root("GRANT SELECT ON TABLE odd TO bob")
        assert len(bob("FROM held")) == 2

        server.end(signal.SIGTERM)
        shutil.rmtree(tables.DATA / "rights")
        server.start()
        assert bob(listing) == []
    finally:
        server.close()
        shutil.rmtree(tables.DATA)


def test_the_operators_metastore_is_closed_until_an_admin_grants(tmp_path):
    url = f"jdbc:derby:{tmp_path}/theirs;create=true"
    server = Site(tmp_path, f"--conf=spark.hadoop.javax.jdo.option.ConnectionURL={url}")
    try:
        ada, bob, root = (
            User(server, "ada"),
            User(server, "bob"),
            User(server, "root", "user,admin"),
        )
        _, table = salaries(ada)
        server.end(signal.SIGTERM)
        shutil.rmtree(server.data_dir / "rights")  # As if another engine had made the table.
        server.start()
        ada.may_not(f"FROM {table}")
        root(f"GRANT SELECT, MODIFY ON TABLE {table} TO ada")
        ada.spark.range(2).write.mode("overwrite").saveAsTable(table)
        assert ada(f"FROM {table}") == [(0,), (1,)]
        ada.may_not(f"DROP TABLE {table}")
        bob.may_not(f"FROM {table}")
    finally:
        server.close()
