"""Runs the notebook's first cell from docs/using/notebook.md, on tokens that last seconds."""

import os
import re
import subprocess
import sys

import pytest
from harness import ROOT

PAGE = (ROOT / "docs" / "using" / "notebook.md").read_text(encoding="utf-8")

HELPERS = """
import jwt
from pyspark.errors import PySparkException
from pyspark.sql.functions import udf

def expiry():
    return jwt.decode(login.tokens["access_token"], options={"verify_signature": False})["exp"]

spark.conf.set("spark.pythonWorkerEnv.KEPT", "all day")
"""

A_DAYS_WORK = """
end = expiry()

@udf
def outlast_the_token():
    time.sleep(max(0, end - time.time()))
    return os.environ["KEPT"]

print(spark.range(0, 1, 1, 1).select(outlast_the_token()).collect()[0][0])
with open("notes.txt", "w") as notes:
    notes.write("uploads take the renewed token too")
spark.addArtifacts("notes.txt", file=True)
print(spark.conf.get("spark.pythonWorkerEnv.KEPT"), expiry() > end)
spark.stop()
"""

AN_ENDED_LOGIN = """
def end_the_login():
    login.tokens["refresh_token"] = "withdrawn"
    time.sleep(max(0, expiry() - time.time()))

end_the_login()
try:
    spark.range(1).collect()
except PySparkException as error:
    print("Refused:", "The token has expired" in str(error))
login.sign_in()
print(spark.conf.get("spark.pythonWorkerEnv.KEPT"))
end_the_login()
print("Interrupted:", spark.interruptAll())
spark.stop()
"""


def first_cell(issuer, remote):
    (cell,) = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    cell = cell.replace("https://login.example.com/realms/data", issuer)
    return cell.replace("sc://hearth.example.com:15002/;use_ssl=true", remote)


@pytest.fixture
def notebook(secured, clients, tokens, tmp_path):
    """Runs cells in a new interpreter, checks that they left no session, and returns the output."""

    def run(cells):
        remote = f"sc://localhost:{secured.server.connect_port}/;use_ssl=true"
        env = os.environ | {"GRPC_DEFAULT_SSL_ROOTS_FILE_PATH": str(secured.authority.file)}
        del env["SPARK_CONNECT_MODE_ENABLED"]
        printed = subprocess.check_output(
            [sys.executable, "-c", first_cell(secured.provider.url, remote) + HELPERS + cells],
            input="\n\n",
            text=True,
            cwd=tmp_path,
            env=env,
            timeout=90,
        )
        sessions = f"/api/v1/sessions?user={secured.provider.LOGIN_USER}"
        assert clients.http("GET", sessions, tokens.add("vi", "viewer")).json()["sessions"] == []
        return re.sub(r"Enter .*? Return\.", "", printed).splitlines()

    return run


def test_a_notebook_works_on_past_its_tokens_expiry(notebook):
    assert notebook(A_DAYS_WORK) == ["all day", "all day True"]


@pytest.mark.extended
def test_once_the_login_ends_a_notebook_says_so_and_can_sign_in_again_or_stop(notebook):
    printed = notebook(AN_ENDED_LOGIN)

    warning = 'The token was not renewed. The provider says: {"error": "invalid_grant"}'
    assert warning in printed
    assert [line for line in printed if line != warning] == [
        *("Refused: True", "all day", "Interrupted: []")
    ]
