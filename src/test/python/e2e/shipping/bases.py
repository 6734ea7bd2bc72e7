"""The Dockerfile's base images, or stand-ins for them where no registry is in reach.

A stand-in is this machine's release of Debian, with Debian's Python or a whole JDK. It trusts the
certificates that this machine trusts.
"""

import platform
import re
import shutil
import ssl
import tempfile
from pathlib import Path

from harness import ROOT

from shipping import programs
from shipping.engine import PYTHON, TOOLS

STAND_INS = "localhost/hearth-stand-in/"
CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"
DOCKERFILE = (ROOT / "Dockerfile").read_text().replace("${PYTHON_VERSION}", PYTHON)
JDK, JRE, SLIM = dict.fromkeys(re.findall(r"^FROM \$\{MIRROR}(\S+)", DOCKERFILE, re.MULTILINE))


def prepare(engine):
    """Returns the Dockerfile's MIRROR."""
    if all(engine.attempt("pull", name).returncode == 0 for name in (SLIM, JDK, JRE)):
        return ""
    # The build's Java is this machine's own, which also has its certificates.
    javas = {
        JDK: Path(programs.find("javac")).resolve().parents[1],
        JRE: TOOLS / "lib/jvm",
    }
    if not engine.has(STAND_INS + SLIM):
        import_debian(engine, STAND_INS + SLIM)
    for name, home in javas.items():
        if not engine.has(STAND_INS + name):
            add_java(engine, STAND_INS + name, home)
    return STAND_INS


def import_debian(engine, image):
    release = platform.freedesktop_os_release()["VERSION_CODENAME"]
    packages = "--include=ca-certificates,netbase,python3,python3-venv,tzdata"
    with tempfile.TemporaryDirectory() as folder:
        root, archive = Path(folder, "root"), Path(folder, "root.tar")
        programs.run(programs.find("debootstrap"), "--variant=minbase", packages, release, root)
        # As in Debian's slim images.
        for part in "var/cache/apt", "var/lib/apt/lists", "usr/share/doc", "usr/share/locale":
            shutil.rmtree(root / part)
        shutil.copyfile(ssl.get_default_verify_paths().cafile, f"{root}{CERTIFICATES}")
        programs.run("tar", "--create", "--file", archive, "--directory", root, ".")
        variables = {"PATH": "/usr/local/bin:/usr/sbin:/usr/bin", "LANG": "C.UTF-8"}
        variables |= dict.fromkeys(["PIP_CERT", "SSL_CERT_FILE"], CERTIFICATES)
        changes = [f"--change=ENV {name}={value}" for name, value in variables.items()]
        engine("import", *changes, archive, image)


def add_java(engine, image, home):
    with tempfile.TemporaryDirectory() as folder:
        # Debian's JDK links to its settings in /etc, and to sources that may be missing.
        shutil.copytree(home, Path(folder, "jdk"), ignore=shutil.ignore_patterns("src.zip", "docs"))
        dockerfile = f"""
            FROM {STAND_INS}{SLIM}
            COPY jdk /opt/java/openjdk
            ENV JAVA_HOME=/opt/java/openjdk PATH=/opt/java/openjdk/bin:$PATH
        """
        engine.derive(image, dockerfile, Path(folder))
