"""Runs the other systems that these tests need."""

import contextlib
import os
import shutil
import subprocess

import psutil
import pytest


def find(name):
    return shutil.which(name) or pytest.fail(f"{name} is not on the PATH. Run .ci/extended.")


def attempt(*command, env=None, timeout=1200, **options):
    variables = os.environ | (env or {})
    return subprocess.run(
        list(map(str, command)),
        env=variables,
        capture_output=True,
        text=True,
        timeout=timeout,
        **options,
    )


def output(done):
    """What a finished command printed. It must have succeeded."""
    assert done.returncode == 0, f"{done.args}\n{done.stdout[-4000:]}\n{done.stderr[-4000:]}"
    return done.stdout


def run(*command, **options):
    return output(attempt(*command, **options))


@contextlib.contextmanager
def running(log, command, **options):
    with log.open("wb") as output:
        process = subprocess.Popen(
            list(map(str, command)),
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            **options,
        )
    try:
        yield process
    finally:
        # A killed init would leave its child behind.
        with contextlib.suppress(psutil.NoSuchProcess):
            for child in psutil.Process(process.pid).children():
                child.kill()
        process.kill()
        process.wait()
