"""A folder of numbered rows for a kept stream to read, and calls that watch the stream."""

import json
import re

import requests
from harness import eventually
from security.clients import bearer


class Feed:
    def __init__(self, folder, name):
        self.name, self.folder, self.sent = name, folder / name, 0
        self.checkpoint, self.out = self.folder / "checkpoint", self.folder / "out"
        (self.folder / "in").mkdir(parents=True)

    def send(self, count=1):
        """The file appears whole."""
        draft = self.folder / f"{self.sent}.json"
        draft.write_text("\n".join(json.dumps({"n": self.sent + n}) for n in range(count)))
        draft.rename(self.folder / "in" / draft.name)
        self.sent += count

    def read(self, spark):
        return spark.readStream.schema("n long").json(f"{self.folder}/in")

    def writer(self, frame):
        return (
            frame.writeStream.queryName(self.name)
            .option("checkpointLocation", str(self.checkpoint))
            .option("hearth.keepRunning", "true")
        )

    def keep(self, frame):
        return self.writer(frame).start(str(self.out))

    def rows(self, spark):
        return sorted(tuple(row) for row in spark.read.parquet(str(self.out)).collect())

    def batches(self, log="commits"):
        """How many batches have been committed, or with "offsets" begun."""
        return 1 + max((int(one.name) for one in self.checkpoint.glob(f"{log}/[0-9]*")), default=-1)

    def await_batch(self):
        before = self.batches()
        self.send()
        eventually(lambda: self.batches() > before)


class Api:
    def __init__(self, server, token=None):
        self.server, self.token = server, token

    def __call__(self, method, path, body=None, **params):
        url = f"{self.server.admin_url}/api/v1{path}"
        headers = bearer(self.token)
        return requests.request(method, url, json=body, params=params, headers=headers, timeout=30)

    def streams(self):
        return {one["name"]: one for one in self("GET", "/streams").json()["streams"]}

    def await_stream(self, name, condition, seconds=60):
        try:
            return eventually(
                lambda: condition(found := self.streams()[name]) and found, seconds, pause=0.1
            )
        except AssertionError:
            raise AssertionError(f"The stream is still {self.streams()[name]}") from None

    def runs(self, name):
        """The stream's queries in the history, the oldest first."""
        queries = self("GET", "/queries", pageSize=1000).json()["queries"]
        named = (one for one in reversed(queries) if one["kind"] == "stream")
        return [one for one in named if f"named {name} " in one["text"]]

    def metrics(self):
        url = f"{self.server.admin_url}/q/metrics"
        text = requests.get(url, headers=bearer(self.token), timeout=20).text
        return {name: float(value) for name, value in re.findall(r"(?m)^([^#].*) (\S+)$", text)}


def is_running(stream):
    return stream["state"] == "running" and stream["lastProgressTime"]
