"""Clients carry on through SIGTERM and through kill -9 of a standalone cluster's driver."""

import contextlib
import signal

import pytest
from cluster.standalone import Cluster
from harness import QUICK_JVM, eventually

from restart import stories
from restart.servers import Restartable

pytestmark = [pytest.mark.extended, pytest.mark.timeout(300)]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with contextlib.ExitStack() as stack:
        cluster = Cluster(tmp_path_factory.mktemp("cluster"))
        stack.callback(cluster.stop)
        eventually(cluster.is_up)
        running = Restartable(
            tmp_path_factory.mktemp("server"),
            *("--master", cluster.url, "--conf", "spark.cores.max=1"),
            *("--conf", f"spark.executor.extraJavaOptions={QUICK_JVM}"),
            *stories.ARGS,
            env={"SPARK_LOCAL_IP": "127.0.0.1"},
        )
        stack.callback(running.close)
        yield running


@pytest.fixture(scope="module", params=[signal.SIGTERM, signal.SIGKILL], ids=["term", "kill"])
def finish(request, server, tmp_path_factory):
    chosen = stories.ON_A_CLUSTER
    with stories.across_a_restart(server, request.param, chosen, tmp_path_factory) as rest:
        yield rest


@pytest.mark.parametrize("story", stories.ON_A_CLUSTER)
def test_after_a_restart(finish, story):
    finish(story)
