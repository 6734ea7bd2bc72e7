"""transformWithState keeps its state in the JVM, behind a port that any process could call."""

import os
from collections.abc import Callable
from typing import Any

VARIABLE = "PYTHON_WORKER_FACTORY_STATE_SECRET"

_secret = bytearray()


def take_secret() -> None:
    _secret[:] = os.environb.pop(os.fsencode(VARIABLE), b"")


def proving_the_session(stock: Callable[..., None]) -> Callable[..., None]:
    """The JVM's StateSocket answers only a connection that begins with the session's secret."""

    def connect(client: Any, *arguments: Any, **named: Any) -> None:
        stock(client, *arguments, **named)
        client.sockfile.write(_secret)
        client.sockfile.flush()

    return connect
