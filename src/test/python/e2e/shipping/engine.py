"""Docker if its engine answers, and otherwise podman."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from harness import eventually

from shipping import programs

CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "hearth"
TOOLS = CACHE / "container-tools"
IMAGE = "localhost/hearth-test:0.1.0"
PYTHON = "{}.{}".format(*sys.version_info)


def find(folder):
    answers = shutil.which("docker") and subprocess.run(["docker", "info"], capture_output=True)
    return Docker() if answers and answers.returncode == 0 else Podman(folder)


class Docker:
    program = "docker"
    env = {}
    build_options = []
    save_options = []
    compose_service = {}

    def attempt(self, *args, **options):
        return programs.attempt(programs.find(self.program), *args, env=self.env, **options)

    def __call__(self, *args, **options):
        return programs.output(self.attempt(*args, **options))

    def has(self, image):
        return self.attempt("image", "inspect", image).returncode == 0

    def inspect(self, name):
        return json.loads(self("inspect", name))[0]

    def derive(self, image, dockerfile, folder):
        (folder / "Dockerfile").write_text(dockerfile)
        self("build", *self.build_options, "--tag", image, folder)

    @contextlib.contextmanager
    def compose(self):
        """Gives the command and the variables that run Compose on this engine."""
        yield ["docker", "compose"], {}


class Podman(Docker):
    """With a store of its own, and a network that needs no bridge or firewall rule."""

    program = "podman"
    save_options = ["--multi-image-archive"]
    compose_service = {"network_mode": "slirp4netns"}

    def __init__(self, folder):
        self.folder = folder
        # Its own defaults are higher than a machine may allow.
        limits = ["nofile=16384:16384", "nproc=16384:16384"]
        (folder / "containers.conf").write_text(f"""
            [containers]
            netns = "slirp4netns"
            log_driver = "k8s-file"
            default_ulimits = {json.dumps(limits)}
            [engine]
            runtime = "runc"
            cgroup_manager = "cgroupfs"
            events_logger = "file"
            tmp_dir = "{CACHE}/podman/tmp"
        """)
        (folder / "storage.conf").write_text(f"""
            [storage]
            driver = "overlay"
            graphroot = "{CACHE}/podman/images"
            runroot = "{CACHE}/podman/run"
        """)
        self.env = {
            "CONTAINERS_CONF": str(folder / "containers.conf"),
            "CONTAINERS_STORAGE_CONF": str(folder / "storage.conf"),
        }
        # The overlay spares the build most of a gigabyte of downloads, and changes nothing here.
        self.build_options = ["--network=host", f"--volume={Path.home()}/.m2:/root/.m2:O"]
        self.build_options += [f"--ulimit={limit}" for limit in limits]
        self("image", "prune", "--force", "--filter=until=24h")

    @contextlib.contextmanager
    def compose(self):
        socket = self.folder / "podman.sock"
        service = [programs.find("podman"), "system", "service", "--time=0", f"unix://{socket}"]
        with programs.running(self.folder / "service.log", service, env=os.environ | self.env):
            eventually(socket.exists)
            yield [TOOLS / "bin/docker-compose"], {"DOCKER_HOST": f"unix://{socket}"}
