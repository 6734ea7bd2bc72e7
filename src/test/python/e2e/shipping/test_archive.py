"""A newcomer who is not root gets from the archive, or from a clone, to the README's example."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import ROOT

pytestmark = [pytest.mark.extended, pytest.mark.timeout(1200)]


def test_help_and_version_need_no_preparation(account, release):
    assert "--master" in account.run(release / "bin/hearth", "--help")
    version = release.name.removeprefix("hearth-")
    assert account.run(release / "bin/hearth", "--version") == f"Hearth {version} (Spark 4.2.0)\n"


def test_the_licences_cover_every_bundled_jar(release):
    listing = (release / "licenses/THIRD-PARTY.txt").read_text()
    listed = tuple(f"{g}.{a}-{v}" for g, a, v in re.findall(r"\((\S+):(\S+):(\S+) - ", listing))
    jars = [jar.name for jar in (release / "lib/lib").rglob("*.jar")]
    assert len(jars) > 300
    assert [jar for jar in jars if not jar.removeprefix("modified-").startswith(listed)] == []
    assert "Unknown license" not in listing
    assert list((release / "licenses/from-jars").glob("spark-core*/META-INF/NOTICE"))


def test_deltas_jars_lie_apart_from_the_class_path_and_have_their_notices(release):
    names = {jar.name.rpartition("-")[0] for jar in (release / "lib/delta").glob("*.jar")}
    assert names >= {"delta-spark_4.2_2.13", "delta-storage", "delta-connect-server_4.1_2.13"}
    assert list((release / "lib/lib").rglob("*delta*")) == []
    assert "Delta Lake" in (release / "licenses/from-jars/delta/NOTICE.txt").read_text()


def test_the_archive_serves_the_readme(account, release, python_environment, start_server):
    server = account.start(start_server, release / "bin/hearth", cwd=release).wait_until_ready(600)
    account.check_readme_example(python_environment / "bin/python", server)
    assert (account.home / ".local/state/hearth").is_dir()
    assert server.stop() == 0


def test_a_fresh_clone_serves_the_readme(account, start_server):
    clone = account.writable("a clone")
    subprocess.run(["git", "clone", "--quiet", ROOT.as_uri(), clone], check=True)
    # A copy of Maven's downloads spares the test most of a gigabyte.
    downloads = shutil.copytree(Path.home() / ".m2/repository", account.home / ".m2/repository")
    if account.popen:
        owner = str(account.popen["user"])
        subprocess.run(["chown", "-R", owner, clone, downloads.parent], check=True)
    server = account.start(start_server, clone / "bin/hearth", cwd=clone).wait_until_ready(1000)
    assert "building the server" in server.output()
    account.check_readme_example(clone / ".venv/bin/python", server)
    assert server.stop() == 0
    assert account.run("git", "-C", clone, "status", "--porcelain") == ""
