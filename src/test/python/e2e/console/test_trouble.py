"""Every page says what it knows of a server in trouble, and fits a phone."""

import re
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect
from pyspark.sql import SparkSession
from slot_probes import Gate
from worker_probes import in_worker

from .browsing import alert, button, confirm, field, go, notice, open_session, rows

PLACE = ("HEARTH_DATA_DIR", "HEARTH_ADMIN_PORT", "HEARTH_CONNECT_PORT")
OUT_OF_VIEW = """() => [...document.querySelectorAll("a, button, input, tbody td")]
  .filter((node) => node.getBoundingClientRect().right > innerWidth)
  .map((node) => node.outerHTML)"""
# A browser without a window hides no tab by itself.
SET_HIDDEN = """(value) => {
  Object.defineProperty(document, "hidden", { value, configurable: true });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


def test_a_lost_connection_is_shown_until_it_is_back(console):
    page = console("sessions")
    expect(page.get_by_text("No sessions yet")).to_be_visible()
    page.context.set_offline(True)
    expect(page.get_by_role("alert")).to_contain_text("Hearth does not answer")
    page.context.set_offline(False)
    expect(page.get_by_text("Hearth does not answer")).to_have_count(0)


def test_low_disk_and_low_heap_are_shown_until_there_is_room(console):
    def report(path, **answer):
        page.route(f"**/api/v1/{path}*", lambda route: route.fulfill(json=answer))

    page = console("overview")
    report("data-folder", totalBytes=20 << 30, usableBytes=300 << 20, nearlyFull=True)
    report("status", state="ready", heapBytes=4 << 30, heapLiveBytes=7 << 29, heapLow=True)
    warnings = page.locator(".banner")
    expect(warnings).to_contain_text(["3.5 GiB of 4 GiB is in use", "300 MiB of 20 GiB is free"])
    report("data-folder", totalBytes=20 << 30, usableBytes=9 << 30, nearlyFull=False)
    report("status", state="ready", heapLow=False)
    expect(warnings).to_have_count(0)


def test_a_failing_data_folder_hides_no_other_warning(console):
    page = console("overview")
    failure = {"detail": "Input/output error"}
    page.route("**/api/v1/data-folder*", lambda route: route.fulfill(status=500, json=failure))
    page.route("**/api/v1/status*", lambda route: route.fulfill(json={"state": "draining"}))
    expect(page.locator(".banner")).to_contain_text(["is draining", "folder cannot be read"])


@pytest.mark.extended
def test_a_server_that_is_short_frozen_draining_gone_and_back(visit, start_server, tmp_path):
    server = start_server("--conf", "hearth.workers.min-free-memory=100000G")
    page = visit(server)
    expect(page.get_by_text("The machine's memory is low")).to_be_visible()

    server.process.send_signal(signal.SIGSTOP)
    try:
        expect(alert(page, re.compile(r"not answer.*is from \d\d:"))).to_be_visible(timeout=8000)
    finally:
        server.process.send_signal(signal.SIGCONT)
    expect(alert(page, "does not answer")).to_have_count(0)

    gate = Gate(tmp_path)
    spark = SparkSession.builder.remote(f"{server.connect_url}/;user_id=ada").create()
    in_worker(spark, lambda: print("old 1\nold 2"))
    hidden = visit(server, f"session?user=ada&id={spark.session_id}")
    expect(hidden.get_by_role("log").locator("samp")).to_have_text(["old 1", "old 2"])
    hidden.evaluate(SET_HIDDEN, True)
    retries = spark.client.get_retry_policies()
    spark.client.set_retry_policies([])
    with ThreadPoolExecutor() as pool:
        pool.submit(gate.frame(spark).collect)
        try:
            gate.wait_for(1)
            server.process.terminate()
            expect(page.get_by_text("Hearth is draining")).to_be_visible()
        finally:
            gate.open()
    expect(alert(page, "It was shutting down")).to_be_visible()

    server.process.wait(45)
    start_server(env={name: server.env[name] for name in PLACE})
    expect(alert(page, "does not answer")).to_have_count(0)
    go(page, "sessions")
    expect(rows(page, "Sessions")).to_contain_text("Stored")
    open_session(page, spark)
    expect(page.get_by_text("Not restored yet")).to_be_visible()
    expect(page.get_by_text("Nothing printed yet")).to_be_visible()

    spark.client.set_retry_policies(retries)
    in_worker(spark, lambda: print("new 1\nnew 2\nnew 3"))
    expect(page.get_by_role("log").locator("samp")).to_have_count(3)
    hidden.evaluate(SET_HIDDEN, False)
    expect(hidden.get_by_role("log").locator("samp, .gap")).to_have_text(
        ["old 1", "old 2", re.compile("^The server restarted here"), "new 1", "new 2", "new 3"]
    )
    spark.stop()


@pytest.mark.extended
def test_a_change_whose_answer_is_lost_is_not_called_a_failure(console):
    def lose_the_answer(route):
        if route.request.method != "PATCH":
            return route.fallback()
        route.fetch()
        route.abort()

    page = console("limits")
    page.route("**/api/v1/limits?", lose_the_answer)
    field(page, "Variables").fill("77")
    page.keyboard.press("Enter")
    confirm(page, "Change")
    expect(alert(page, "may or may not have been done")).to_be_visible()
    expect(rows(page, "Limits").first).to_contain_text("77Override")


@pytest.mark.extended
def test_a_failed_change_is_an_error_in_words_for_people(console, connect, api):
    spark = connect("ada", A="set")
    page = console(f"session?user=ada&id={spark.session_id}")
    button(page, "Clear A").click()
    api("DELETE", f"/sessions/{spark.session_id}", user="ada")
    confirm(page, "Clear")
    expect(page.locator(".notice.bad").get_by_role("alert")).to_have_text(
        "That was not done. It no longer exists."
    )
    expect(notice(page)).to_be_empty()
    button(page, "Dismiss").click()

    go(page, "limits")
    button(page.get_by_role("form", name="Limits"), "Apply").click()
    expect(alert(page, "Type a new value first")).to_have_class(re.compile("bad"))


@pytest.mark.extended
def test_at_390_px_every_control_is_in_view(console, connect, gate, api):
    user = "a-long-name-" * 20
    spark = connect(user, **{"NAME_" * 40: "set", "MODEL_PATH": "/a/path" * 40})
    api("PATCH", "/quotas", {"maxUploadBytesPerSession": 2**40 + 1}, user=user)
    gate.start(gate.frame(spark).collect)
    gate.wait_for(1)
    (query,) = api("GET", "/queries", user=user)["queries"]
    page = console("overview")
    page.set_viewport_size({"width": 390, "height": 720})
    for address in (
        *("overview", "queries", f"query?id={query['queryId']}", "sessions", "workers", "limits"),
        f"session?user={user}&id={spark.session_id}",
    ):
        go(page, address)
        page.reload()
        expect(page.locator("main")).to_contain_text("a-long-name")
        expect(page.locator("[aria-busy]")).to_have_count(0)
        assert page.evaluate(OUT_OF_VIEW) == [], address
        assert page.evaluate("document.documentElement.scrollWidth") == 390, address
