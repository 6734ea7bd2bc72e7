"""bin/hearth in a checkout whose java, mvnw and python3 are small scripts that record calls."""

import functools
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[4]
ARGUMENTS = "-Darguments.file=/dev/fd/19"
JAVA = """
if [ "$1" = -version ]; then echo "openjdk version \\"${JAVA_VERSION:-17.0.1}\\"" >&2; exit; fi
if [ "$1" = -fullversion ]; then echo "full version $JAVA_VERSION" >&2; exit; fi
case $* in *AOTCacheOutput*) echo "Hearth is ready."; exit;; esac
case $* in *cli.JvmOptions*) exec "${REAL_JAVA:-true}" "$@";; esac
printf '%s\\0' "$$" "$HEARTH_PYTHON" "$HEARTH_DATA_DIR" "$@"
base64 -d /dev/fd/19
"""
MAVEN = """
echo build >>"$CALLS"
[ -z "$BROKEN" ] || exit 1
mkdir -p target/quarkus-app && cd target/quarkus-app && mkdir -p app quarkus
touch app/a.jar quarkus/b.jar quarkus-run.jar hearth-executor.jar
"""
PYTHON = """
case $2 in
  venv) echo venv >>"$CALLS"; mkdir -p "$4/bin"; cp "$0" "$4/bin/python"; cp "$0" "$4/bin/pip";;
  pip) echo pip >>"$CALLS"; [ -z "$OFFLINE" ];;
esac
"""


class Checkout:
    def __init__(self, folder):
        self.home = folder / "a checkout"
        self.programs = folder / "programs"
        self.record = folder / "calls"
        shutil.copytree(ROOT / "bin", self.home / "bin")
        for name in ("pom.xml", "requirements.txt"):
            shutil.copy(ROOT / name, self.home)
        for source in ("java/Main.java", "python/worker.py"):
            (self.home / "src/main" / source).parent.mkdir(parents=True)
            (self.home / "src/main" / source).touch()
        self.programs.mkdir()
        scripts = {self.programs / "java": JAVA, self.programs / "python3": PYTHON}
        for path, script in {**scripts, self.home / "mvnw": MAVEN}.items():
            path.write_text(f"#!/bin/sh{script}")
            path.chmod(0o755)

    def run(self, *args, launcher=None, **variables):
        self.record.write_text("")
        with subprocess.Popen(
            [launcher or self.home / "bin/hearth", *args],
            env={"PATH": f"{self.programs}:{os.defpath}", "CALLS": str(self.record), **variables},
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
        ) as process:
            self.out, self.err = process.communicate(timeout=20)
        self.pid, self.status = process.pid, process.returncode
        self.calls = self.record.read_text().split()
        self.java = self.out.split("\0")[:-1]
        return self

    def age(self):
        """Moves every file a minute back, so that the next change is newer on any file system."""
        for path in self.home.rglob("*"):
            os.utime(path, (time.time(), path.stat().st_mtime - 60))


@pytest.fixture
def checkout(tmp_path):
    return Checkout(tmp_path)


def test_a_fresh_clone_is_prepared_once_and_says_so(checkout):
    assert checkout.run().calls == ["build", "venv", "pip"]
    assert all(word in checkout.err for word in ("building", "creating", "installing"))
    assert (checkout.run().calls, checkout.err) == ([], "")


def test_the_jvm_takes_the_scripts_place_with_the_arguments_unchanged(checkout):
    arguments = ["--conf", "spark.a= two  words\n*", "", "$HOME"]
    pid, python, data, *command = checkout.run(*arguments, HEARTH_JAVA_OPTS="-Da=* -Db=2").java
    assert int(pid) == checkout.pid
    assert (python, data) == (f"{checkout.home}/.venv/bin/python", f"{checkout.home}/data")
    assert command[3:7] == ["-Da=*", "-Db=2", ARGUMENTS, "-jar"]
    assert command[8:] == ["hearth", *arguments]


@pytest.mark.parametrize(
    ("change", "calls"),
    [
        (lambda home: (home / "src/main/java/Main.java").touch(), ["build"]),
        (lambda home: (home / "src/main/java/Main.java").unlink(), ["build"]),
        (lambda home: (home / "src/main/python/worker.py").touch(), ["build"]),
        (lambda home: (home / "pom.xml").touch(), ["build"]),
        (lambda home: (home / "src/main/python/__pycache__").mkdir(), []),
        (lambda home: (home / "requirements.txt").write_text("numpy==1\n"), ["pip"]),
    ],
)
def test_only_what_changed_is_made_again(checkout, change, calls):
    checkout.run().age()
    change(checkout.home)
    assert checkout.run().calls == calls


@pytest.mark.parametrize(("fault", "step"), [("BROKEN", "build"), ("OFFLINE", "pip")])
def test_a_failed_step_stops_the_start_and_is_tried_again(checkout, fault, step):
    assert (checkout.run(**{fault: "1"}).status, checkout.java) == (1, [])
    assert step in checkout.err.splitlines()[-1]
    assert step in checkout.run().calls


def test_an_environment_is_made_only_if_it_is_needed(checkout):
    assert checkout.run(HEARTH_PYTHON="/own/python").java[1] == "/own/python"
    assert checkout.run("token", "ada", "user").java[-3:] == ["token", "ada", "user"]
    assert not (checkout.home / ".venv").exists()


@pytest.mark.parametrize(("flag", "text"), [("--help", "--packages"), ("--version", "Spark 4.2.0")])
def test_help_and_version_prepare_nothing_even_through_a_link(checkout, tmp_path, flag, text):
    (tmp_path / "link").symlink_to("a checkout/bin/hearth")
    assert text in checkout.run(flag, launcher=tmp_path / "link").out
    assert (checkout.status, checkout.calls) == (0, [])


@pytest.mark.parametrize("variables", [{"JAVA_VERSION": "1.8.0_392"}, {"JAVA_HOME": "/absent"}])
def test_an_old_or_missing_java_gets_one_line(checkout, variables):
    assert checkout.run(**variables).status == 1
    (line,) = checkout.err.splitlines()
    assert "JDK 17" in line


def test_an_older_java_gets_a_list_of_classes_that_a_new_build_outdates(checkout):
    classes = checkout.home / "target/aot/classes.txt"
    assert f"-Dclass.list={classes}" in checkout.run().java
    checkout.age()
    classes.parent.mkdir()
    classes.touch()
    assert checkout.run().status == 0 and classes.exists()
    checkout.age()
    (checkout.home / "pom.xml").touch()
    assert checkout.run().calls == ["build"] and not classes.exists()


def test_a_cache_that_cannot_be_made_is_tried_once_for_each_build(checkout):
    """This checkout's server exits before it has rehearsed."""
    run = functools.partial(checkout.run, JAVA_VERSION="25", HEARTH_PYTHON=sys.executable)
    assert run(HEARTH_AOT_CACHE="Off").java and "cache" not in checkout.err
    assert "cache" not in run("token", "ada", "user").err
    assert "that failed" in run(HEARTH_PYTHON="/absent").err
    assert "that failed" in run().err and "hearth" in checkout.java
    assert run().err == "" and "AOTCache" not in checkout.out
    (checkout.home / "target/quarkus-app/app/a.jar").write_text("another build")
    assert "that failed" in run().err
    assert len(list(checkout.home.glob("target/aot/*.aot"))) == 1


@pytest.fixture
def run_built(checkout):
    """Runs the script with the real build, and a real JVM to read the flags."""
    (checkout.home / "target").symlink_to(ROOT / "target")
    home = os.environ.get("JAVA_HOME")
    variables = {"REAL_JAVA": f"{home}/bin/java" if home else shutil.which("java")}
    return functools.partial(checkout.run, HEARTH_SKIP_BUILD="1", HEARTH_PYTHON="p", **variables)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_drivers_memory_and_options_reach_the_jvm(run_built, tmp_path, encoding):
    file = tmp_path / "spark.conf"
    options = "spark.driver.extraJavaOptions -Da=é \\\r\n  -Db='2 *'\r\n"
    file.write_bytes(f"spark.driver.memory = 3gb \r\n{options}".encode(encoding))
    ran = run_built("--properties-file", file, HEARTH_JAVA_OPTS="-Dc=3")
    assert (ran.java[6:11], ran.err) == (["-Da=é", "-Db=2 *", "-Dc=3", "-Xmx3g", ARGUMENTS], "")


def test_the_heap_is_chosen_like_any_other_setting(run_built, tmp_path):
    (tmp_path / "first").write_text("spark.driver.memory=3g")
    (tmp_path / "second").write_text("spark.app.name=other")
    files = [f"--properties-file={tmp_path / name}" for name in ("first", "second")]
    assert "-Xmx3g" in run_built(*files).java
    assert "-Xmx512m" in run_built("--conf=spark.driver.memory=512", *files).java


def test_what_other_options_make_a_jvm_print_is_not_taken_for_an_option(run_built):
    ran = run_built("--conf=spark.driver.memory=1g", JAVA_TOOL_OPTIONS="-XX:+PrintCommandLineFlags")
    assert (ran.java[6:8], ran.err) == (["-Xmx1g", ARGUMENTS], "")


def test_a_pipe_is_left_for_the_server_to_read(run_built, tmp_path):
    # Nothing writes to it, so a reader would wait until the time limit.
    os.mkfifo(tmp_path / "pipe")
    assert run_built("--properties-file", tmp_path / "pipe").status == 0


@pytest.mark.parametrize(
    ("conf", "named"), [("spark.driver.memory=much", "is no size"), ("sprak.a=much", "sprak.a")]
)
def test_a_bad_flag_gets_one_line_and_no_server(run_built, conf, named):
    ran = run_built("--conf=spark.driver.memory=1g", "--conf", conf)
    (line,) = ran.err.splitlines()
    assert (ran.status, ran.java) == (1, [])
    assert named in line and "much" not in line
