"""What the tests of a session's packages do again and again."""

import contextlib
import importlib

import psutil
import requests
from pyspark.sql.functions import udf

PACKAGES = "spark.hearth.python.packages"


def in_worker(spark, function):
    """The text of what the function returns. It must not refer to this module."""
    return spark.range(1).select(udf(lambda _: str(function()), useArrow=False)("id")).first()[0]


def version_of(spark, module, attribute="VERSION"):
    return in_worker(spark, lambda: getattr(importlib.import_module(module), attribute))


def environments(server):
    answer = requests.get(f"{server.admin_url}/api/v1/python-environments", timeout=20)
    return answer.json()["environments"]


def environment_of(server, spark):
    mine = (
        one
        for one in environments(server)
        if spark.session_id in [session["sessionId"] for session in one["sessions"]]
    )
    return next(mine, {})


def installers(server):
    found = []
    for process in server.descendants():
        with contextlib.suppress(psutil.Error):
            if process.name() == "uv" or "hearth_env" in process.cmdline():
                found.append(process)
    return found


def half_built(server):
    folders = (server.data_dir / "python").glob("environments/*")
    unlabelled = [one for one in folders if not (one / "environment.json").exists()]
    return unlabelled + list((server.data_dir / "python").glob("scratch/*"))


def waits_of(server, spark):
    def get(path):
        return requests.get(f"{server.admin_url}/api/v1/queries{path}", timeout=20).json()

    running = get(f"?state=running&sessionId={spark.session_id}")["queries"]
    return [get(f"/{one['queryId']}").get("waitingFor", {}).get("reason") for one in running]
