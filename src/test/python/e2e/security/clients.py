"""Clients of a server that has TLS and asks for tokens."""

import json
import tempfile
from pathlib import Path

import grpc
import requests
from pyspark.sql.connect.client import DefaultChannelBuilder
from pyspark.sql.connect.session import SparkSession


def bearer(token):
    return {"authorization": f"Bearer {token}"} if token else {}


def with_token(roots, token):
    return grpc.composite_channel_credentials(roots, grpc.access_token_call_credentials(token))


def outcome(call):
    """The name of the gRPC status with which call() ends."""
    try:
        call()
    except grpc.RpcError as error:
        return error.code().name
    return "OK"


def folder_in_home(spark):
    """A new folder that a confined session's workers can write."""
    return Path(tempfile.mkdtemp(dir=spark.conf.get("spark.hearth.home")))


def audit_entries(server):
    lines = (server.data_dir / "audit.log").read_text(encoding="ascii").splitlines()
    return [json.loads(line) for line in lines]


class TrustingChannelBuilder(DefaultChannelBuilder):
    """gRPC reads its variable for trusted roots once, before a test has made its authority."""

    def __init__(self, url, roots):
        super().__init__(url)
        self.roots = roots

    def toChannel(self):
        return self._secure_channel(self.endpoint, with_token(self.roots, self.token))


class Clients:
    """Opens connections to both ports, and closes them all at the end."""

    def __init__(self, server, authority):
        self.server = server
        self.trusted = str(authority.file)
        self.roots = grpc.ssl_channel_credentials(authority.file.read_bytes())
        self.connect_channel = grpc.secure_channel(f"localhost:{server.connect_port}", self.roots)
        self.admin_channel = grpc.secure_channel(f"localhost:{server.admin_port}", self.roots)
        self._channels = [self.connect_channel, self.admin_channel]
        self._sessions = []

    def http(self, method, path, token=None, **options):
        url = f"https://localhost:{self.server.admin_port}{path}"
        return requests.request(
            method, url, headers=bearer(token), verify=self.trusted, timeout=30, **options
        )

    def authorized(self, token):
        """A channel to the admin port that sends the token with every call."""
        channel = grpc.secure_channel(
            f"localhost:{self.server.admin_port}", with_token(self.roots, token)
        )
        self._channels.append(channel)
        return channel

    def spark(self, token, user="stated", session_id=None):
        url = f"sc://localhost:{self.server.connect_port}/;use_ssl=true;token={token}"
        url += f";user_id={user}" + (f";session_id={session_id}" if session_id else "")
        channel = TrustingChannelBuilder(url, self.roots)
        self._sessions.append(SparkSession(channel))
        self._sessions[-1].client.set_retry_policies([])
        return self._sessions[-1]

    def close(self):
        for session in self._sessions:
            session.stop()
        for channel in self._channels:
            channel.close()
