"""The manifests against a real API server. The test plays the kubelet, with the image's files."""

import contextlib
import json
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import requests
from file_probes import in_tasks
from harness import ROOT, eventually
from probes import PREFIX, seen
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession
from pyspark.sql import functions as F

from shipping import programs
from shipping.account import QUICK_JVM
from shipping.kubernetes import NAMESPACE, api_server

pytestmark = [pytest.mark.extended, pytest.mark.timeout(900)]
IMAGE = "registry.example/hearth:7"


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with api_server(tmp_path_factory.mktemp("kubernetes")) as running:
        yield running


def deploy(api, folder, resource, components=()):
    """Applies an operator's own kustomization, and creates the pod that its Deployment asks for."""
    shutil.copytree(ROOT / "k8s", folder / "k8s")
    images = [{"name": "hearth", "newName": IMAGE.split(":")[0], "newTag": "7"}]
    site = {"resources": [resource], "components": components, "images": images}
    (folder / "kustomization.yaml").write_text(json.dumps({**site, "namespace": NAMESPACE}))
    api.kubectl("delete", "deployments,pods", "--all")
    api.kubectl("apply", "--kustomize", folder)
    pod = api.get("deployment", "hearth")["spec"]["template"]
    pod["metadata"]["name"] = "hearth-0"
    api.kubectl("create", "-f-", text=json.dumps({"apiVersion": "v1", "kind": "Pod", **pod}))
    return api.get("pod", "hearth-0")


def variables(pod, address):
    """The container's variables, with the fields that a kubelet would fill in."""
    metadata = pod["metadata"]
    fields = {
        "status.podIP": address,
        "metadata.name": metadata["name"],
        "metadata.namespace": metadata["namespace"],
        **{f"metadata.annotations['{k}']": v for k, v in metadata.get("annotations", {}).items()},
    }
    return {
        entry["name"]: fields[entry["valueFrom"]["fieldRef"]["fieldPath"]]
        if "valueFrom" in entry
        else entry.get("value", "")
        for entry in pod["spec"]["containers"][0]["env"]
    }


class Kubelet:
    def __init__(self, api, account, image, start_server):
        self.api, self.account, self.image, self.start_server = api, account, image, start_server

    def prepare(self, pod, address):
        """Mounts the pod's volumes, and returns its command and variables."""
        container, image = pod["spec"]["containers"][0], self.image
        volumes = {volume["name"]: volume for volume in pod["spec"]["volumes"]}
        for mount in container["volumeMounts"]:
            # An executor's paths were moved already, with the text of its template.
            folder = image.root / mount["mountPath"].removeprefix(str(image.root))[1:]
            if not folder.exists():
                self.account.writable(folder.relative_to(self.account.folder))
            if source := volumes[mount["name"]].get("configMap"):
                for name, text in self.api.get("configmap", source["name"])["data"].items():
                    (folder / name).write_text(image.move(text))
        env = {**image.env, **{k: image.move(v) for k, v in variables(pod, address).items()}}
        arguments = [re.sub(r"\$\((\w+)\)", lambda m: env[m[1]], one) for one in container["args"]]
        return [*image.entrypoint, *map(image.move, arguments)], env

    def start(self, pod, *more, address="127.0.0.1"):
        """Starts the server's pod, and returns it with a token that it accepts."""
        command, env = self.prepare(pod, address)
        token = self.account.run(*self.image.entrypoint, "token", "ada", "user", "--bare", env=env)
        server = self.account.start(
            self.start_server, *command, *more, cwd=self.image.workdir, env=env
        )
        return server, f"sc://localhost:{server.connect_port}/;token={token.strip()}"

    def temporary_folder(self, pod):
        return self.image.root / "tmp-of" / pod["metadata"]["name"]

    def executor(self, pod, address, log):
        command, env = self.prepare(pod, address)
        folder = self.account.writable(self.temporary_folder(pod).relative_to(self.account.folder))
        env = {**self.account.env, **env, "TMPDIR": str(folder)}
        return programs.running(log, command, env=env, cwd=self.image.workdir, **self.account.popen)

    def before_stop(self, pod):
        """Runs the container's preStop hook to its end, as an eviction does."""
        hook = pod["spec"]["containers"][0]["lifecycle"]["preStop"]["exec"]["command"]
        env = {"TMPDIR": str(self.temporary_folder(pod))}
        self.account.run(*map(self.image.move, hook), env=env)


@pytest.fixture
def kubelet(api, account, image, start_server):
    return Kubelet(api, account, image, start_server)


def greet(url):
    spark = SparkSession.builder.remote(url).create()
    try:
        spark.conf.set(PREFIX + "GREETING", "hello")
        return seen(spark, "GREETING")
    finally:
        spark.stop()


def check_that_packages_go_into(folder, url):
    spark = SparkSession.builder.remote(url).create()
    try:
        spark.conf.set("spark.hearth.python.packages", "tomli-w==1.2.0")
        files = in_tasks(spark, lambda: __import__("tomli_w").__file__)
    finally:
        spark.stop()
    assert {file.startswith(str(folder)) for file in files} == {True}, files


def check_that_a_greedy_worker_is_killed(url):
    def hoard(number):
        held = b"x" * (1200 << 20)
        time.sleep(20)
        return len(held)

    spark = SparkSession.builder.remote(url).create()
    with pytest.raises(PySparkException, match=r"hearth\.workers\.max-memory"):
        spark.range(1).select(F.udf(hoard, "long")("id")).collect()
    spark.stop()


def executors(api):
    """The two pods that wait for a kubelet, once Spark has asked for both."""

    def both():
        flags = ("--selector=spark-role=executor", "--field-selector=status.phase=Pending")
        pods = api.get("pods", *flags)["items"]
        return len(pods) == 2 and pods

    return eventually(both)


def report_out_of_memory(api, pod):
    ended = {"terminated": {"exitCode": 137, "reason": "OOMKilled"}}
    container = {"name": "executor", "image": IMAGE, "imageID": "", "ready": False, "state": ended}
    status = {"phase": "Failed", "containerStatuses": [{**container, "restartCount": 0}]}
    patch = ("--subresource=status", "--type=merge", "--patch", json.dumps({"status": status}))
    api.kubectl("patch", "pod", pod["metadata"]["name"], *patch)


def check_that_an_eviction_lets_tasks_finish(kubelet, url, pod, log, folder):
    def wait_for_release(number):
        (folder / f"running-{number}").touch(exist_ok=False)
        while not (folder / "release").exists():
            time.sleep(0.1)
        return number

    spark = SparkSession.builder.remote(url).create()
    # As many tasks as slots, so that the evicted executor has some. None can be run twice.
    frame = spark.range(4, numPartitions=4).select(F.udf(wait_for_release, "long")("id"))
    with ThreadPoolExecutor() as threads:
        try:
            rows = threads.submit(frame.collect)
            eventually(lambda: len(list(folder.glob("running-*"))) == 4)
            hook = threads.submit(kubelet.before_stop, pod)
            eventually(lambda: hook.done() or "Blocked from shutdown" in log.read_text())
            assert not hook.done(), hook.exception()
        finally:
            (folder / "release").touch()
        assert sorted(row[0] for row in rows.result(60)) == [0, 1, 2, 3]
        hook.result(60)
    spark.stop()


def test_the_namespace_refuses_an_unrestricted_pod(api):
    assert "violates PodSecurity" in api.attempt("run", "loose", f"--image={IMAGE}").stderr


def test_the_tls_component_is_accepted(api, tmp_path):
    container = deploy(api, tmp_path, "k8s/base", ["k8s/components/tls"])["spec"]["containers"][0]
    probes = [container[f"{kind}Probe"]["httpGet"] for kind in ("startup", "readiness", "liveness")]
    assert [probe["scheme"] for probe in probes] == ["HTTPS"] * 3


def test_the_bases_pod_passes_its_probes_and_serves(api, kubelet, tmp_path):
    pod = deploy(api, tmp_path, "k8s/base")
    server, url = kubelet.start(pod)
    server.wait_until_ready()
    for kind in ("startup", "readiness", "liveness"):
        path = pod["spec"]["containers"][0][f"{kind}Probe"]["httpGet"]["path"]
        assert requests.get(server.admin_url + path, timeout=10).status_code == 200
    assert requests.get(f"{server.admin_url}/api/v1/limits", timeout=10).status_code == 401
    check_that_a_greedy_worker_is_killed(url)
    assert greet(url) == "hello"
    check_that_packages_go_into(kubelet.image.root / "var/lib/hearth", url)
    processes = server.descendants()
    assert "-XX:MaxRAMPercentage=50" in processes[0].cmdline()
    assert server.stop() == 0
    assert psutil.wait_procs(processes, timeout=5)[1] == []


def test_the_overlay_creates_executor_pods_that_work(api, account, kubelet, tmp_path):
    pod = deploy(api, tmp_path, "k8s/overlays/executors")
    secrets = account.writable("service-account")
    (secrets / "token").write_text(api.kubectl("create", "token", "hearth").strip())
    shutil.copyfile(api.certificate, secrets / "ca.crt")
    server, url = kubelet.start(
        pod,
        f"--master=k8s://{api.url}",
        f"--conf=spark.kubernetes.authenticate.oauthTokenFile={secrets / 'token'}",
        f"--conf=spark.kubernetes.authenticate.caCertFile={secrets / 'ca.crt'}",
        f"--conf=spark.executor.extraJavaOptions={QUICK_JVM}",
        "--conf=spark.decommission.enabled=true",
        # The API server refuses Spark's watch on an old etcd, and Spark would poll every 30 s.
        "--conf=spark.kubernetes.executor.apiPollingInterval=1s",
        address="::1",
    )
    # By default Spark would exit at the fifth.
    for _ in range(3):
        for executor in executors(api):
            report_out_of_memory(api, executor)
    with contextlib.ExitStack() as stack:
        pods, processes = executors(api), []
        for executor, address in zip(pods, ("::1", "127.0.0.1"), strict=True):
            (container,) = executor["spec"]["containers"]
            assert (container["image"], container["args"]) == (IMAGE, ["executor"])
            assert variables(executor, address)["SPARK_EXECUTOR_CORES"] == "2"
            assert container["securityContext"]["readOnlyRootFilesystem"]
            assert executor["metadata"]["ownerReferences"][0]["uid"] == pod["metadata"]["uid"]
            log = tmp_path / f"executor-{address}.log"
            processes.append(stack.enter_context(kubelet.executor(executor, address, log)))
        server.wait_until_ready()
        assert greet(url) == "hello"
        check_that_packages_go_into(kubelet.image.root / "var/cache/hearth", url)
        folder = account.writable("tasks")
        check_that_an_eviction_lets_tasks_finish(kubelet, url, pods[-1], log, folder)
        assert processes[-1].wait(10) == 0
        assert greet(url) == "hello"
        assert server.stop() == 0
    assert api.get("pods", "--selector=spark-role=executor")["items"] == []
    assert "forbidden" not in server.output().lower()
    assert api.attempt(
        "get", "secrets", f"--as=system:serviceaccount:{NAMESPACE}:hearth"
    ).returncode
