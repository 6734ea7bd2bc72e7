"""The README's example runs as it is printed, also from another minor version of Python."""

import importlib.util
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyspark
import pytest
from file_probes import in_tasks, write
from harness import readme_example

OTHER_PYTHON = "3.12" if sys.version_info[:2] == (3, 13) else "3.13"


def run(python, program, folder):
    command = [*python, write(folder, "example.py", program)]
    ran = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=280)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.strip()


@pytest.mark.timeout(300)
def test_the_example_prints_what_the_readme_says(server, tmp_path):
    assert not importlib.util.find_spec("sklearn"), "The server's own Python must lack it"
    program, output = readme_example(server.connect_url)
    assert run([sys.executable], program, tmp_path) == output


@pytest.mark.extended
@pytest.mark.timeout(600)
def test_another_python_runs_it_beside_another_version_of_the_package(server, connect, tmp_path):
    program, output = readme_example(server.connect_url)
    program += """
@F.udf
def versions(_):
    import sys, sklearn
    return f"{sys.version_info.major}.{sys.version_info.minor} {sklearn.__version__}"
print(spark.range(1).select(versions("id")).first()[0])
"""
    installed = sorted(Path.home().glob(f".pyenv/versions/{OTHER_PYTHON}.*/bin/python"))
    client = [sys.executable, "-m", "uv", "run", "--system-certs", "--no-project", "--isolated"]
    client += ["--python", installed[-1] if installed else OTHER_PYTHON]
    client += ["--with", f"pyspark-client=={pyspark.__version__}", "--with", "pandas<3"]
    other = connect("bob", {"spark.hearth.python.packages": "scikit-learn==1.6.1"})

    with ThreadPoolExecutor(1) as pool:
        printed = pool.submit(run, [*client, "python"], program, tmp_path)
        seen = in_tasks(other, lambda: __import__("sklearn").__version__)
        assert printed.result() == f"{output}\n{OTHER_PYTHON} 1.7.2"
    assert seen == in_tasks(other, lambda: __import__("sklearn").__version__) == {"1.6.1"}
