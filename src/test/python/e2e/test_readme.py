"""The README's example runs as it is printed."""

import subprocess
import sys

from harness import readme_example


def test_the_example_prints_what_the_readme_says(server, tmp_path):
    program, output = readme_example(server.connect_url)
    command = [sys.executable, "-c", program]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=100)
    assert (ran.returncode, ran.stdout.strip()) == (0, output), ran.stderr
