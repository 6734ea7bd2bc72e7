"""The same holds on the executors of a standalone cluster, which has a secret for its ports."""

import pytest
from cluster.standalone import Cluster
from harness import QUICK_JVM, eventually

from confinement.site import SECRET, Site
from confinement.test_every_family import *  # noqa: F403
from confinement.test_granted_folders import (  # noqa: F401
    test_reading_and_writing_are_granted_and_revoked_apart,
)
from confinement.test_grants import (  # noqa: F401
    test_a_table_is_private_and_a_view_shares_a_part_of_it,
)
from confinement.test_python import (  # noqa: F401
    places,
    test_a_forked_worker_may_not,
    test_a_session_reads_its_uploads_and_no_others,
    test_a_trusted_worker_may_do_it_all,
    test_nor_a_package_while_it_is_built_and_run,
    test_nor_may_one_that_is_not_forked,
)
from confinement.test_secrets import (  # noqa: F401
    ada,
    secret,
    test_a_rotation_reaches_the_next_query_and_a_deletion_refuses_it,
    test_no_fork_server_keeps_an_old_value_and_new_workers_are_reused,
)
from confinement.test_written_by_hand import (  # noqa: F401
    test_a_columns_name_in_a_constraint_is_no_java,
    test_a_sinks_log,
    test_a_sinks_log_has_no_footer_read,
)

pytestmark = [pytest.mark.extended, pytest.mark.timeout(300)]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    confs = ["spark.authenticate=true", "spark.authenticate.secret=of-the-cluster"]
    folder = tmp_path_factory.mktemp("cluster")
    cluster = Cluster(folder, confs, {"AWS_SECRET_ACCESS_KEY": SECRET})
    try:
        assert eventually(cluster.is_up), cluster.logs()
        confs += [f"spark.executor.extraJavaOptions={QUICK_JVM}", "spark.cores.max=2"]
        confs += ["spark.task.maxFailures=1", f"hearth.packages.executor-dir={folder}/python"]
        site = Site(
            tmp_path_factory.mktemp("server"),
            f"--master={cluster.url}",
            "--delta",
            *(f"--conf={conf}" for conf in confs),
            env={"SPARK_LOCAL_IP": "127.0.0.1"},
        )
        yield site
        site.close()
    finally:
        cluster.stop()


def test_tables_and_the_home_are_written_and_read(spark):
    spark.range(4).selectExpr("id", "id % 2 AS p").write.partitionBy("p").saveAsTable("remote")
    spark.table("remote").write.json("exported")
    assert spark.read.json("exported").count() == 4
