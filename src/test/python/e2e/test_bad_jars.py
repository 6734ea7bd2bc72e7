"""A jar, package or master that cannot work stops the start with one line."""

import pytest


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--jars", "absent.jar"], ["absent.jar", "--jars"]),
        (["--packages", "no-coordinates"], ["no-coordinates", "GROUP:ARTIFACT:VERSION"]),
        (["--master", "yarn"], ["'yarn'", "spark://"]),
    ],
)
def test_the_line_names_the_cause_and_the_remedy(start_server, tmp_path, flags, words):
    server = start_server(*flags, "--conf", f"spark.jars.ivy={tmp_path}", wait=False)
    assert server.process.wait(60) == 1
    line = server.output().splitlines()[-1]
    assert line.startswith("hearth: ")
    assert all(word in line for word in words), line
    assert "\tat " not in server.output()
