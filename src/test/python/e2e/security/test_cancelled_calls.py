"""A cancelled call to the admin port leaves the other calls on its connection alone."""

import queue
import time

from grpc_reflection.v1alpha.reflection_pb2 import ServerReflectionRequest
from grpc_reflection.v1alpha.reflection_pb2_grpc import ServerReflectionStub

LIST = ServerReflectionRequest(list_services="")


def test_an_open_stream_outlives_cancelled_calls(clients, tokens):
    channel = clients.authorized(tokens.add("vi", "viewer"))
    questions = queue.Queue()
    stream = ServerReflectionStub(channel).ServerReflectionInfo(
        iter(questions.get, None), timeout=60
    )
    list_sessions = channel.unary_unary("/hearth.admin.v1.AdminService/ListSessions")
    try:
        questions.put(LIST)
        services = next(stream).list_services_response
        # From the token's check to the answer. The server allows 200 resets in 30 s.
        for step in range(80):
            call = list_sessions.future(b"", timeout=30)
            time.sleep(step / 20_000)
            call.cancel()
            list_sessions(b"", timeout=30)
        questions.put(LIST)
        assert next(stream).list_services_response == services
    finally:
        questions.put(None)
