"""A real API server on loopback, with no nodes and no controllers."""

import contextlib
import json
import subprocess

from harness import eventually, free_ports

from shipping import programs

NAMESPACE = "spark"


class ApiServer:
    def __init__(self, folder, port):
        self.folder = folder
        self.url = f"https://127.0.0.1:{port}"
        self.certificate = folder / "apiserver.crt"

    def attempt(self, *args, text=None):
        (self.folder / "kubeconfig").touch()
        return subprocess.run(
            [programs.find("kubectl"), f"--kubeconfig={self.folder / 'kubeconfig'}"]
            + [f"--server={self.url}", f"--certificate-authority={self.certificate}"]
            + [f"--cache-dir={self.folder / 'cache'}", "--token=administrator"]
            + [f"--namespace={NAMESPACE}", "--warnings-as-errors", *map(str, args)],
            input=text,
            capture_output=True,
            text=True,
            timeout=60,
        )

    def kubectl(self, *args, text=None):
        done = self.attempt(*args, text=text)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def get(self, *args):
        return json.loads(self.kubectl("get", "--output=json", *args))


@contextlib.contextmanager
def api_server(folder):
    """Its one namespace enforces the `restricted` Pod Security level."""
    port, store, peer = free_ports(3)
    store, peer, key = f"http://127.0.0.1:{store}", f"http://127.0.0.1:{peer}", folder / "key"
    subprocess.run(["openssl", "genrsa", "-out", key, "2048"], check=True, capture_output=True)
    (folder / "tokens.csv").write_text("administrator,administrator,1,system:masters\n")
    etcd = [
        *(programs.find("etcd"), f"--data-dir={folder / 'etcd'}"),
        *(f"--listen-client-urls={store}", f"--advertise-client-urls={store}"),
        *(f"--listen-peer-urls={peer}", f"--initial-advertise-peer-urls={peer}"),
        f"--initial-cluster=default={peer}",
    ]
    server = [
        *(programs.find("kube-apiserver"), f"--etcd-servers={store}", f"--cert-dir={folder}"),
        *("--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", f"--secure-port={port}"),
        *("--endpoint-reconciler-type=none", "--service-cluster-ip-range=10.96.0.0/24"),
        *("--authorization-mode=RBAC", f"--token-auth-file={folder / 'tokens.csv'}"),
        *(f"--service-account-key-file={key}", f"--service-account-signing-key-file={key}"),
        "--service-account-issuer=https://localhost",
    ]
    log = folder / "apiserver.log"
    with programs.running(folder / "etcd.log", etcd), programs.running(log, server):
        api = ApiServer(folder, port)
        assert eventually(lambda: api.attempt("get", "--raw=/readyz").stdout), log.read_text()
        api.kubectl("create", "namespace", NAMESPACE)
        levels = (f"pod-security.kubernetes.io/{mode}=restricted" for mode in ("enforce", "warn"))
        api.kubectl("label", "namespace", NAMESPACE, *levels)
        api.kubectl("create", "serviceaccount", "default")
        yield api
