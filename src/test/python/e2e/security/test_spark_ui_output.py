"""The Spark UI shows a function's printed lines to admins, and not to viewers."""

import uuid

import pytest
import requests
from harness import eventually
from pyspark.errors import PythonException
from worker_probes import in_worker

from .clients import bearer


def test_a_viewer_reads_each_error_without_its_printed_lines(secured, clients, tokens):
    private, public = uuid.uuid4().hex, uuid.uuid4().hex

    def fail():
        print('"a" <b> \\" é \\', private, "\\")
        raise ValueError(public)

    with pytest.raises(PythonException, match=private):
        in_worker(clients.spark(tokens.add("ada", "user")), fail)
    viewer, admin = tokens.add("vi", "viewer"), tokens.add("root", "admin")

    def get(token, path):
        url = f"http://127.0.0.1:{secured.ui_port}{path}"
        answer = requests.get(url, headers=bearer(token), timeout=60)
        assert answer.ok, path
        return answer

    def own_stages():
        return [one for one in get(admin, f"{api}/stages").json() if public in str(one)]

    api = "/api/v1/applications/" + get(viewer, "/api/v1/applications").json()[0]["id"]
    (stage,) = eventually(own_stages, 20)
    for path in (
        *("/stages/", "/connect/", f"{api}/stages", f"{api}/sql?length=100000&details=false"),
        f"{api}/stages/{stage['stageId']}/0/taskList",
    ):
        assert eventually(lambda path=path: private in get(admin, path).text, 20)
        answer = get(viewer, path)
        assert public in answer.text and private not in answer.text, path
        assert answer.json() if path.startswith(api) else "</html>" in answer.text
