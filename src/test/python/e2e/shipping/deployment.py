"""Hearth on the one-node cluster, applied from an operator's own kustomization."""

import contextlib
import json
import os
import shutil

import grpc
import requests
from harness import QUICK_JVM, ROOT, eventually
from pyspark.sql.connect.session import SparkSession
from security.clients import TrustingChannelBuilder, bearer
from security.credentials import Authority, TokenFile

from shipping import manual, visitor
from shipping.engine import IMAGE
from shipping.kubernetes import GATEWAY

CONTAINER = "/spec/template/spec/containers/0"

# What this node needs: it has no DNS and few processors, and its JVMs live for a minute.
FOR_THIS_NODE = {
    "/spec/template/spec/hostAliases": [{"ip": GATEWAY, "hostnames": ["kubernetes.default.svc"]}],
    f"{CONTAINER}/resources/requests": {"cpu": "100m", "memory": "1Gi"},
    f"{CONTAINER}/env/-": {"name": "HEARTH_JAVA_OPTS", "value": QUICK_JVM},
}
CONFS = [
    "spark.kubernetes.executor.request.cores=100m",
    f"spark.executor.extraJavaOptions={QUICK_JVM}",
    "hearth.rehearsal.time=0",
]


def name_of(pod):
    return pod["metadata"]["name"]


def is_ready(pod):
    conditions = {one["type"]: one["status"] for one in pod["status"].get("conditions", [])}
    return conditions.get("Ready") == "True" and "deletionTimestamp" not in pod["metadata"]


class Site:
    def __init__(self, cluster, folder, resource, tls):
        self.cluster, self.folder, self.resource, self.tls = cluster, folder, resource, tls
        self.authority, tokens = Authority(folder / "authority.pem"), TokenFile(folder / "tokens")
        self.token, self.admin_token = tokens.add("ada", "user"), tokens.add("grace", "admin")
        self.trusted_token = tokens.add("tess", "trusted")
        self.warehouse = folder / "warehouse"

    @contextlib.contextmanager
    def running(self):
        cluster, folder = self.cluster, self.folder
        shutil.copytree(ROOT / "k8s", folder / "k8s")
        _, certificate, key = self.authority.issue()
        (folder / "tls.crt").write_bytes(certificate)
        (folder / "tls.key").write_bytes(key)
        cluster.add_volume(folder / "data", "ReadWriteOnce")
        cluster.add_volume(self.warehouse, "ReadWriteMany")
        for kind in "generic", "tls":
            create = manual.command(f"kubectl --namespace spark create secret {kind}")
            cluster.kubectl(*create, cwd=folder)
        try:
            with (
                cluster.port_of("hearth-connect") as connect,
                cluster.port_of("hearth-admin") as admin,
            ):
                self.connect_port = connect
                self.admin_url = f"{'https' if self.tls else 'http'}://localhost:{admin}"
                self.apply()
                yield self
        finally:
            cluster.kubectl("delete", "--ignore-not-found", "--kustomize", folder)
            cluster.kubectl("delete", "secrets,pods,persistentvolumes", "--all")

    def apply(self, *confs):
        """Applies the manifests with these settings, and waits for the pod that has them."""
        changes = list(FOR_THIS_NODE.items())
        changes += [(f"{CONTAINER}/args/-", f"--conf={conf}") for conf in [*CONFS, *confs]]
        patch = [{"op": "add", "path": path, "value": value} for path, value in changes]
        name, tag = IMAGE.split(":")
        kustomization = {
            "namespace": "spark",
            "resources": [self.resource],
            "components": ["k8s/components/tls"] if self.tls else [],
            "images": [{"name": "hearth", "newName": name, "newTag": tag}],
            "patches": [{"target": {"kind": "Deployment"}, "patch": json.dumps(patch)}],
        }
        (self.folder / "kustomization.yaml").write_text(json.dumps(kustomization))
        earlier = self.cluster.pods("server")
        self.cluster.kubectl(*manual.command("kubectl apply"), cwd=self.folder)
        self.await_server(earlier)

    def await_server(self, earlier):
        def is_replaced():
            ready = filter(is_ready, self.cluster.pods("server"))
            return set(map(name_of, ready)) - set(map(name_of, earlier))

        try:
            eventually(is_replaced, 180, pause=1)
        except AssertionError:
            pods = self.cluster.kubectl("describe", "pods")
            raise AssertionError(f"No server is ready.\n{pods}\n{self.log()}") from None
        visitor.wait_until_ready(self.admin_url, self.log, verify=str(self.authority.file))

    def log(self, pod="deployment/hearth"):
        return self.cluster.attempt("logs", pod).stdout

    def admin(self, method, path):
        url, headers = f"{self.admin_url}/api/v1{path}", bearer(self.admin_token)
        verify = str(self.authority.file)
        return requests.request(method, url, headers=headers, verify=verify, timeout=30)

    def session(self, trusted=False):
        token = self.trusted_token if trusted else self.token
        if not self.tls:
            return visitor.closing(visitor.remote(self.connect_port, token))
        url = f"sc://localhost:{self.connect_port}/;use_ssl=true;token={token}"
        # As builder.remote() would, or pyspark.sql.functions looks for a local JVM.
        os.environ["SPARK_CONNECT_MODE_ENABLED"] = "1"
        roots = grpc.ssl_channel_credentials(self.authority.file.read_bytes())
        return visitor.closing(
            SparkSession.builder.channelBuilder(TrustingChannelBuilder(url, roots)).create()
        )
