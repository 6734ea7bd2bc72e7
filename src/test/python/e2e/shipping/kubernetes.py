"""A real cluster of one node, in namespaces of its own."""

import contextlib
import json
import os
import shutil
from pathlib import Path

from harness import eventually, free_ports

from shipping import programs

HERE = Path(__file__).parent
GATEWAY = "10.88.0.1"
NAMESPACES = [
    "--net",
    "--mount",
    "--uts",
    "--ipc",
    "--pid",
    "--fork",
    "--kill-child",
    "--mount-proc",
]


def path_with_the_nodes_kubectl():
    return f"{Path(programs.find('kubelet')).parent}:{os.environ['PATH']}"


class Cluster:
    def __init__(self, folder, pid):
        self.folder = folder
        self.enter = ["nsenter", f"--target={pid}", "--net"]
        self.env = {
            "KUBECONFIG": str(folder / "kubeconfig"),
            "KUBECACHEDIR": str(folder / "cache"),
            "PATH": path_with_the_nodes_kubectl(),
        }

    def attempt(self, *args, **options):
        command = *self.enter, "kubectl", "--warnings-as-errors", *args
        return programs.attempt(*command, env=self.env, timeout=240, **options)

    def kubectl(self, *args, **options):
        return programs.output(self.attempt(*args, **options))

    def pods(self, component):
        selector = f"--selector=app.kubernetes.io/component={component}"
        return json.loads(self.kubectl("get", "pods", "--output=json", selector))["items"]

    def add_volume(self, folder, mode):
        """Offers a new folder to one claim, as a storage class would."""
        folder.mkdir()
        here = {"key": "kubernetes.io/hostname", "operator": "In", "values": ["node"]}
        volume = {
            "apiVersion": "v1",
            "kind": "PersistentVolume",
            "metadata": {"generateName": "folder-"},
            "spec": {
                "accessModes": [mode],
                "capacity": {"storage": "1Ti"},
                "local": {"path": str(folder)},
                "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [here]}]}},
            },
        }
        self.kubectl("create", "--filename=-", input=json.dumps(volume))

    @contextlib.contextmanager
    def port_of(self, service):
        """A port on this machine's loopback that leads to the Service."""
        (port,) = free_ports(1)
        listen = f"TCP-LISTEN:{port},bind=127.0.0.1,reuseaddr,nodelay,fork"
        relay = " ".join([*self.enter, "./relay.sh", service])
        command = [programs.find("socat"), listen, f"EXEC:{relay}"]
        log = self.folder / f"{service}.log"
        with programs.running(log, command, env=os.environ | self.env, cwd=HERE):
            yield port


@contextlib.contextmanager
def one_node(engine, image, folder):
    """Its namespace `spark` enforces the `restricted` Pod Security level."""
    pause, archive, log = "localhost/pause:1", folder / "images.tar", folder / "node.log"
    engine.derive(pause, f'FROM {image}\nENTRYPOINT ["sleep", "infinity"]', folder)
    engine("save", *engine.save_options, "--output", archive, image, pause)
    engine("image", "rm", pause)
    try:
        command = ["unshare", *NAMESPACES, HERE / "node.sh", archive]
        env = os.environ | {"PATH": path_with_the_nodes_kubectl()}
        with programs.running(log, command, cwd=folder, env=env) as node:
            cluster = Cluster(folder, node.pid)
            eventually(lambda: (folder / "kubelet.log").exists() or node.poll() is not None, 300)
            assert node.poll() is None, log.read_text()
            eventually(lambda: " Ready " in cluster.attempt("get", "nodes").stdout)
            cluster.kubectl("create", "namespace", "spark")
            levels = (f"pod-security.kubernetes.io/{one}=restricted" for one in ("enforce", "warn"))
            cluster.kubectl("label", "namespace", "spark", *levels)
            yield cluster
    finally:
        # These are gigabytes, and pytest keeps its folders.
        archive.unlink()
        shutil.rmtree(folder / "containerd", ignore_errors=True)
