"""The list of sessions with 1,000 live ones. Run with -s to see how long a page takes."""

import statistics
import uuid

import grpc
import pytest
from probes import PREFIX
from pyspark.sql.connect import proto


@pytest.fixture(scope="module")
def server(start_server):
    return start_server()


def open_sessions(server, count):
    """Opens sessions with a 1 KiB variable each, more cheaply than a PySpark client can."""
    ids = [str(uuid.uuid4()) for _ in range(count)]
    with grpc.insecure_channel(f"127.0.0.1:{server.connect_port}") as channel:
        for session_id in ids:
            request = proto.ConfigRequest(session_id=session_id)
            request.user_context.user_id = f"user-{session_id[0]}"
            request.operation.set.pairs.add(key=PREFIX + "KEY", value="x" * 1024)
            proto.SparkConnectServiceStub(channel).Config(request, timeout=30)
    return ids


def page_millis(admin):
    answers = [admin("GET", "/sessions?pageSize=50") for _ in range(300)]
    return statistics.median(answer.elapsed.total_seconds() * 1000 for answer in answers[100:])


@pytest.mark.extended
def test_a_thousand_sessions_are_each_listed_once(server, admin):
    opened = open_sessions(server, 100)
    with_100 = page_millis(admin)
    opened += open_sessions(server, 900)
    print(f"A page of 50: {with_100:.1f} ms of 100 sessions, {page_millis(admin):.1f} ms of 1,000")

    pages = [admin("GET", "/sessions").json()]
    while token := pages[-1]["nextPageToken"]:
        pages.append(admin("GET", "/sessions", params={"pageToken": token}).json())
    assert [len(page["sessions"]) for page in pages] == [100] * 10
    assert {row["sessionId"] for page in pages for row in page["sessions"]} == set(opened)
