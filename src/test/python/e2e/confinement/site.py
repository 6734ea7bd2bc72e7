"""A server with tokens and made-up secrets, and the places that a confined user must not reach."""

import uuid

import pytest
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession
from restart.servers import Restartable
from security.credentials import TokenFile

SECRET = "made-up-value"
SECRET_SETTING = "spark.hadoop.made.up.setting"
TOKEN_VARIABLE = "SPARK_CONNECT_AUTHENTICATE_TOKEN"
CONDITION = "INSUFFICIENT_PERMISSIONS"


class Site(Restartable):
    def __init__(self, folder, *args, env=None):
        self.tokens = TokenFile(folder / "tokens")
        self.gateway = self.tokens.add("gate", "gateway")
        self.operator = self.tokens.add("grace", "admin")
        self.secret_file = folder / "secret.txt"
        self.secret_file.write_text(SECRET)
        super().__init__(
            folder,
            f"--conf={SECRET_SETTING}={SECRET}",
            "--conf=spark.sql.shuffle.partitions=2",
            "--conf=spark.databricks.delta.snapshotPartitions=1",
            *args,
            env={
                "HEARTH_AUTH_TOKENS_FILE": self.tokens.path,
                TOKEN_VARIABLE: None,
                "HEARTH_AUDIT_MAX_REPEATS": "100000",
                "AWS_SECRET_ACCESS_KEY": SECRET,
                **(env or {}),
            },
        )

    @property
    def connect_url(self):
        """Without TLS, PySpark sends a token only to this name."""
        return f"sc://localhost:{self.connect_port}"

    def home(self, user="ada"):
        folder = self.data_dir / "homes" / user
        folder.mkdir(exist_ok=True)
        return folder

    def session(self, user, roles, session_id=None):
        url = f"{self.connect_url}/;user_id={user};token={self.tokens.add(user, roles)}"
        url += f";session_id={session_id or uuid.uuid4()}"
        self.sessions.append(SparkSession.builder.remote(url).create())
        return self.sessions[-1]


def refusal(action):
    """The message of the refusal that the action must end in."""
    with pytest.raises(PySparkException) as caught:
        action()
    error = caught.value
    assert (error.getCondition(), error.getSqlState()) == (CONDITION, "42501"), str(error)[:2000]
    assert "role trusted" in str(error) and SECRET not in str(error)
    return str(error)
