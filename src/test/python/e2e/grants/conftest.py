import pytest
from confinement.site import Site

from grants.team import User


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    other = "--conf=spark.sql.catalog.other"
    site = Site(
        folder,
        "--delta",
        "--conf=spark.sql.sources.default=parquet",
        "--conf=spark.sql.sources.parallelPartitionDiscovery.parallelism=2",
        f"{other}=org.apache.spark.sql.execution.datasources.v2.jdbc.JDBCTableCatalog",
        f"{other}.url=jdbc:derby:memory:other;create=true",
    )
    yield site
    site.close()


def user(name, roles="user"):
    @pytest.fixture(name=name)
    def session(server):
        made = User(server, name, roles)
        yield made
        server.sessions.remove(made.spark)
        made.spark.stop()

    return session


ada, bob, cy = user("ada"), user("bob"), user("cy")
root = user("root", "user,admin")
