"""The manifests and the built image on a real node, at the `restricted` level."""

import json
import os
import socket
import time
from pathlib import Path

import pytest
from harness import eventually
from probes import PREFIX, seen
from pyspark.errors import PySparkException
from pyspark.sql import functions as F
from worker_probes import in_background, in_worker

from shipping import visitor
from shipping.deployment import Site, is_ready, name_of
from shipping.kubernetes import one_node

pytestmark = [
    pytest.mark.extended,
    pytest.mark.timeout(1800),
    pytest.mark.skipif(os.geteuid() != 0, reason="a node needs root"),
]


def machine():
    """What a kubelet would change if its namespaces did not hold it."""
    settings = [
        "kernel/panic",
        "kernel/panic_on_oops",
        "vm/overcommit_memory",
        "net/ipv4/ip_forward",
    ]
    return [Path("/proc/sys", one).read_text() for one in settings], socket.if_nameindex()


@pytest.fixture(scope="module")
def cluster(engine, image, tmp_path_factory):
    before = machine()
    with one_node(engine, image, tmp_path_factory.mktemp("node")) as running:
        assert "violates PodSecurity" in running.attempt("run", "loose", f"--image={image}").stderr
        yield running
        assert machine() == before


class EachDeployment:
    @pytest.fixture(scope="class")
    def site(self, cluster, tmp_path_factory):
        with Site(
            cluster, tmp_path_factory.mktemp("site"), self.resource, self.tls
        ).running() as site:
            yield site

    @pytest.fixture
    def spark(self, site):
        with site.session() as session:
            yield session

    def test_a_normal_start_logs_no_error(self, site, spark):
        assert in_worker(spark, lambda: os.getuid()) == 10001
        assert "Hearth is ready" in site.log()
        for pod in site.cluster.pods("server") + site.cluster.pods("executor"):
            assert visitor.errors_in(site.log(name_of(pod))) == []

    def test_a_worker_is_confined_at_the_restricted_level(self, spark):
        with pytest.raises(PySparkException, match="PermissionError"):
            in_worker(spark, lambda: os.listdir("/tmp"))
        spark.range(3).write.csv("in-the-home")
        assert in_worker(spark, lambda: "_SUCCESS" in os.listdir("in-the-home"))

    def test_an_admin_views_and_clears_a_sessions_variables(self, site, spark):
        spark.conf.set(PREFIX + "API_KEY", "made-up-secret")
        assert seen(spark, "API_KEY") == "made-up-secret"
        path = f"/sessions/{spark.session_id}/environment?user=ada"
        shown = site.admin("GET", path)
        assert [one["name"] for one in shown.json()["variables"]] == ["API_KEY"]
        assert "made-up-secret" not in shown.text
        assert site.admin("DELETE", path).status_code == 204
        assert seen(spark, "API_KEY") is None

    def test_a_session_and_its_table_outlive_the_servers_pod(self, site, spark, tmp_path):
        visitor.settle(spark, tmp_path)
        earlier = site.cluster.pods("server")
        site.cluster.kubectl("delete", "pod", *map(name_of, earlier))
        site.await_server(earlier)
        visitor.check(spark)


class TestTheBase(EachDeployment):
    resource, tls = "k8s/base", False

    def test_a_greedy_worker_is_killed_before_its_pod(self, spark):
        def hoard():
            held = b"x" * (1200 << 20)
            time.sleep(20)
            return len(held)

        with pytest.raises(PySparkException, match=r"hearth\.workers\.max-memory"):
            in_worker(spark, hoard)


class HeldWrite:
    """Saves a table with one task in each of the four slots. They wait on the shared volume."""

    def __init__(self, site, spark, table):
        in_pod = Path(spark.conf.get("spark.hearth.home"), f"gate-of-{table}")
        self.spark, self.table = spark, table
        self.folder = site.warehouse / in_pod.relative_to("/var/lib/warehouse")
        self.folder.mkdir()
        self.folder.chmod(0o777)

        def wait(number):
            (in_pod / f"{number} {socket.gethostname()}").touch()
            while not (in_pod / "open").exists():
                time.sleep(0.1)
            return number

        frame = spark.range(0, 4, 1, 4).select(F.udf(wait, "long")("id").alias("id"))
        self.write = in_background(frame.write.saveAsTable, table)
        eventually(lambda: len(self.attempts()) == 4, 120)

    def attempts(self):
        """The pod of each run of a task."""
        return [file.name.split()[1] for file in self.folder.glob("* *")]

    def finish(self):
        (self.folder / "open").touch()
        self.write.result(120)
        assert sorted(row.id for row in self.spark.table(self.table).collect()) == [0, 1, 2, 3]


class TestExecutorsWithTls(EachDeployment):
    resource, tls = "k8s/overlays/executors", True

    def test_a_write_keeps_its_rows_when_an_executors_pod_is_deleted(self, site, spark):
        held = HeldWrite(site, spark, "despite_a_deletion")
        site.cluster.kubectl("delete", "pod", held.attempts()[0])
        held.finish()
        assert len(held.attempts()) == 6

    def test_no_write_vanishes_in_an_executors_own_copy_of_the_data_folder(self, site):
        with site.session(trusted=True) as spark:
            with pytest.raises(PySparkException, match="Read-only file system"):
                in_worker(spark, lambda: os.mkdir("/var/lib/hearth/warehouse/sales.db"))
            with pytest.raises(PySparkException, match="STORAGE_NOT_SHARED"):
                spark.range(3).write.parquet("/var/lib/hearth/warehouse/old")

    def test_failed_executors_are_replaced_without_end_and_keep_their_cores(self, site, spark):
        def waiting():
            pods = [one for one in cluster.pods("executor") if one["status"]["phase"] == "Pending"]
            return len(pods) == 2 and pods

        # The node sets no memory limits. But a pod that it never got can be given any status.
        cluster = site.cluster
        state = {"terminated": {"exitCode": 137, "reason": "OOMKilled"}}
        ended = {
            "name": "executor",
            "image": "any",
            "imageID": "",
            "ready": False,
            "restartCount": 0,
        }
        status = {"status": {"phase": "Failed", "containerStatuses": [{**ended, "state": state}]}}
        patch = "--subresource=status", "--type=merge", f"--patch={json.dumps(status)}"
        cluster.kubectl("cordon", "node")
        try:
            cluster.kubectl("delete", "pods", *map(name_of, cluster.pods("executor")))
            # By default Spark would exit at the fifth.
            for _ in range(3):
                for pod in eventually(waiting, pause=0.5):
                    cluster.kubectl("patch", "pod", name_of(pod), *patch)
        finally:
            cluster.kubectl("uncordon", "node")
        HeldWrite(site, spark, "after_failures").finish()

    def test_an_evicted_executor_finishes_its_tasks_under_decommissioning(self, site):
        site.apply("spark.decommission.enabled=true")
        with site.session() as spark:
            held = HeldWrite(site, spark, "despite_an_eviction")
            evicted = held.attempts()[0]
            site.cluster.kubectl("delete", "pod", "--wait=false", evicted)
            eventually(lambda: "Blocked from shutdown" in site.log(evicted), pause=0.5)
            held.finish()
        assert len(held.attempts()) == 4

    def test_executors_belong_to_the_server_whose_account_reads_no_secret(self, site):
        (server,) = filter(is_ready, site.cluster.pods("server"))
        owners = {
            one["metadata"]["ownerReferences"][0]["uid"] for one in site.cluster.pods("executor")
        }
        assert owners == {server["metadata"]["uid"]}
        assert "forbidden" not in site.log().lower()
        refused = site.cluster.attempt("get", "secrets", "--as=system:serviceaccount:spark:hearth")
        assert "forbidden" in refused.stderr
