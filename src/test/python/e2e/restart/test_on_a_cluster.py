"""Clients carry on through kill -9 of a standalone cluster's driver."""

import contextlib
import signal

import pytest
from cluster.standalone import Cluster
from harness import QUICK_JVM, eventually

from restart import stories
from restart.servers import Restartable

pytestmark = [pytest.mark.extended, pytest.mark.timeout(300)]

STORIES = [
    stories.confs_variables_and_frames_carry_on,
    stories.an_append_that_was_cut_short_does_not_run_again,
]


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


@pytest.fixture(scope="module")
def begun(server, tmp_path_factory):
    running = {
        story: stories.Running(story, server, tmp_path_factory.mktemp("story")) for story in STORIES
    }
    stories.restart_under(running.values(), server, signal.SIGKILL)
    return running


@pytest.mark.parametrize("story", STORIES)
def test_the_story_goes_on(begun, story):
    begun[story].finish()
