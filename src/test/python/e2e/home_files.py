"""Calls the files API as one user."""

import http.client
import io
import zipfile
from urllib.parse import quote

import requests


class Home:
    def __init__(self, server, token=None, **params):
        self.server, self.params = server, params
        self.headers = {"authorization": f"Bearer {token}"} if token else {}

    def call(self, method, path, data=None, headers=None, stream=False, **params):
        return requests.request(
            method,
            f"{self.server.admin_url}/api/v1/files/{quote(path)}",
            data=data,
            params=self.params | params,
            headers=self.headers | (headers or {}),
            stream=stream,
            timeout=60,
        )

    def put(self, path, data, **options):
        answer = self.call("PUT", path, data, **options)
        assert answer.status_code == 204, answer.text

    def get(self, path, **options):
        answer = self.call("GET", path, **options)
        assert answer.status_code == 200, answer.text
        return answer

    def names(self, folder=""):
        return [entry["name"] for entry in self.get(folder).json()["files"]]

    def zipped(self, folder):
        with zipfile.ZipFile(io.BytesIO(self.get(folder, format="zip").content)) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    def begin(self, method, unencoded_path, headers):
        """A request whose path is sent as it is, and whose body the caller sends."""
        connection = http.client.HTTPConnection("127.0.0.1", self.server.admin_port, timeout=30)
        connection.putrequest(method, f"/api/v1/files/{unencoded_path}")
        for header in (self.headers | headers).items():
            connection.putheader(*header)
        connection.endheaders()
        return connection

    def status(self, method, unencoded_path):
        connection = self.begin(method, unencoded_path, {"content-length": "0"})
        try:
            return connection.getresponse().status
        finally:
            connection.close()


def arriving(server):
    """The sizes of the uploads that are not yet in their place."""
    return [file.stat().st_size for file in (server.data_dir / "homes").glob(".incoming/*")]
