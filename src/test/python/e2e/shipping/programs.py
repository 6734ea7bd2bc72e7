"""Runs the other systems that these tests need, on loopback."""

import contextlib
import shutil
import subprocess

import psutil
import pytest


def find(name):
    return shutil.which(name) or pytest.fail(f"{name} is not on the PATH. Run .ci/extended.")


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
