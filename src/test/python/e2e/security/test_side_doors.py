"""The Spark UI and Spark's other ports, on a server that others can reach."""

import ipaddress

import psutil
import pytest
import requests

from .clients import bearer


def test_only_the_two_public_ports_listen_beyond_loopback(secured):
    sockets = psutil.Process(secured.server.pid).net_connections("tcp")
    listening = {one.laddr.port: one.laddr.ip for one in sockets if one.status == "LISTEN"}
    exposed = {
        str(port)
        for port, address in listening.items()
        if not ipaddress.ip_address(address.removeprefix("::ffff:")).is_loopback
    }

    assert secured.ui_port in listening
    assert exposed == {secured.server.connect_port, secured.server.admin_port}


@pytest.mark.parametrize("path", ["/jobs/", "/environment/", "/api/v1/applications", "/connect/"])
def test_the_spark_ui_needs_a_viewer(secured, tokens, path):
    def get(**options):
        return requests.get(f"http://127.0.0.1:{secured.ui_port}{path}", timeout=60, **options)

    viewer = tokens.add("vi", "viewer")

    assert get().status_code == 401
    assert get().headers["www-authenticate"].startswith("Basic ")
    assert get(headers={"authorization": "Basic !"}).status_code == 401
    assert get(auth=("vi", "wrong")).status_code == 401
    assert get(auth=("ada", tokens.add("ada", "user"))).status_code == 403
    assert get(auth=("anything", viewer)).status_code == 200
    assert get(headers=bearer(viewer)).status_code == 200


@pytest.mark.parametrize("path", ["/jobs/job/kill/", "/stages/stage/kill/"])
def test_the_spark_uis_kill_links_need_an_admin(secured, tokens, path):
    def status(role):
        url = f"http://127.0.0.1:{secured.ui_port}{path}?id=999999"
        headers = bearer(tokens.add("somebody", role))
        return requests.get(url, headers=headers, timeout=60, allow_redirects=False).status_code

    assert (status("viewer"), status("admin")) == (403, 302)
