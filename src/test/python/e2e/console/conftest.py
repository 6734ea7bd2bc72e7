import contextlib
import uuid
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import grpc
import pytest
import requests
from harness import Server
from package_index import PackageIndex
from playwright.sync_api import expect
from probes import PREFIX
from pyspark.sql import SparkSession
from pyspark.sql.connect import proto
from security.credentials import TokenFile
from slot_probes import Gate

from .browsing import chromium

# The tests would spend most of their time waiting for the console's next refresh.
QUICK_REFRESH = """
  const wait = setTimeout;
  window.setTimeout = (step, millis) => wait(step, millis === 2000 ? 250 : millis);
"""
USERS = {"admin": "ops", "viewer": "support", "gateway": "proxy", "user": "ada"}

expect.set_options(timeout=15_000)


@pytest.fixture(scope="package")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture(scope="package")
def token_file(tmp_path_factory):
    return TokenFile(tmp_path_factory.mktemp("tokens") / "tokens")


@pytest.fixture(scope="package")
def tokens(token_file):
    return {role: token_file.add(user, role) for role, user in USERS.items()}


@pytest.fixture(scope="package")
def index():
    with PackageIndex() as running:
        yield running


@pytest.fixture(scope="package")
def secured(browser, tmp_path_factory, token_file, tokens, index):
    running = Server(
        tmp_path_factory.mktemp("console"),
        *("--master", "local[2]", "--conf", "hearth.admin.visible-names=TZ|MODEL_.*"),
        *("--conf", "spark.sql.shuffle.partitions=2"),
        env={"HEARTH_AUTH_TOKENS_FILE": token_file.path, "HEARTH_PACKAGES_INDEXES": index.url},
    )
    try:
        yield running.wait_until_ready()
    finally:
        running.stop()


@pytest.fixture
def api(secured, tokens):
    """Calls the API as the admin, and undoes every limit and quota when the test ends."""

    def call(method, path, body=None, **parameters):
        answer = requests.request(
            method,
            f"{secured.admin_url}/api/v1{path}",
            params=parameters,
            json=body,
            headers={"authorization": f"Bearer {tokens['admin']}"},
            timeout=20,
        )
        answer.raise_for_status()
        return answer.content and answer.json()

    yield call
    call("DELETE", "/limits")
    for user in call("DELETE", "/quotas")["users"]:
        call("DELETE", "/quotas", user=user)


@pytest.fixture
def connect(secured, token_file):
    """Opens sessions of any user, as a gateway does. They are trusted, to reach one gate."""
    token = token_file.add("proxy", "gateway,trusted")
    url = f"sc://localhost:{secured.connect_port}/;token={token}"
    opened = []

    def open_session(user="ada", **variables):
        builder = SparkSession.builder.remote(f"{url};user_id={quote(user, safe='')}")
        confs = {PREFIX + name: value for name, value in variables.items()}
        opened.append(builder.config(map={"spark.sql.ansi.enabled": "true", **confs}).create())
        return opened[-1]

    yield open_session
    for session in opened:
        session.stop()


@pytest.fixture
def crowd(secured, tokens, api):
    """Opens a session for each user, more cheaply than a PySpark client can."""
    metadata = [("authorization", f"Bearer {tokens['gateway']}")]
    opened = []

    def open_sessions(users, **variables):
        pairs = [{"key": PREFIX + name, "value": value} for name, value in variables.items()]
        for user in users:
            opened.append((user, str(uuid.uuid4())))
            request = proto.ConfigRequest(
                session_id=opened[-1][1],
                user_context={"user_id": user},
                operation={"set": {"pairs": pairs}},
            )
            proto.SparkConnectServiceStub(channel).Config(request, metadata=metadata, timeout=30)

    with grpc.insecure_channel(f"127.0.0.1:{secured.connect_port}") as channel:
        yield open_sessions
    for user, session_id in opened:
        api("DELETE", f"/sessions/{session_id}", user=user)


@pytest.fixture
def gate(connect, tmp_path):
    """`gate.start(call)` runs a call that waits at the gate, which opens when the test ends."""
    with ThreadPoolExecutor() as pool:
        made = Gate(tmp_path / "gate")
        made.start = pool.submit
        yield made
        made.open()


@pytest.fixture
def visit(browser):
    """Opens the console. No script may fail or be blocked, and nothing may come from elsewhere."""
    faults = []

    def open_console(server, address="", token=None):
        page = pages.enter_context(browser.new_page(viewport={"width": 1280, "height": 800}))
        page.set_default_timeout(15_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line))
        page.on(
            "request", lambda sent: sent.url.startswith(server.admin_url) or faults.append(sent)
        )
        page.add_init_script(QUICK_REFRESH)
        if token:
            page.add_init_script(f"sessionStorage.setItem('hearth.token', {token!r})")
        page.goto(f"{server.admin_url}/#/{address}")
        return page

    with contextlib.ExitStack() as pages:
        yield open_console
    assert faults == []


@pytest.fixture
def console(visit, secured, tokens, api):
    """Opens a page as the admin, or in another role."""
    return lambda address, role="admin": visit(secured, address, tokens[role])
