import re

import pytest
from playwright.sync_api import expect
from probes import PREFIX, seen

from .browsing import button, choose, confirm, link, notice, open_session, region, rows


def starting(*users):
    return [re.compile(f"^{user}") for user in users]


def test_finding_a_leaked_key_and_clearing_it(console, connect):
    variables = {"API_KEY": "hunter2", "DB_PASSWORD": "swordfish", "MODEL_NAME": "ranker-v7"}
    ada = connect("ada", TZ="Europe/Lisbon", **variables)
    etl = connect("nightly-etl", A="other", OLD_KEY="hunter2")
    connect("dashboards", API_KEY="rotated")
    page = console("sessions")
    expect(rows(page, "Sessions")).to_have_count(3)

    page.get_by_label("User or session").fill("ADA")
    expect(rows(page, "Sessions")).to_have_text(starting("ada"))
    open_session(page, ada)
    expect(page.get_by_text("Europe/Lisbon")).to_be_visible()
    assert "hunter2" not in page.content()

    rows(page, "Variables").filter(has_text="API_KEY").get_by_role("link").click()
    expect(rows(page, "Sessions")).to_have_text(starting("ada", "nightly-etl"))
    open_session(page, etl)
    expect(rows(page, "Variables").filter(has_text="Match")).to_have_text(starting("OLD_KEY"))
    page.go_back()
    expect(rows(page, "Sessions")).to_have_text(starting("ada", "nightly-etl"))
    open_session(page, etl)
    button(page, "Close session").click()
    confirm(page, "Close session")
    expect(rows(page, "Sessions")).to_have_text(starting("ada"))

    open_session(page, ada)
    button(page, "Clear API_KEY").click()
    confirm(page, "Cancel")
    assert seen(ada, "API_KEY") == "hunter2"
    button(page, "Clear API_KEY").click()
    confirm(page, "Clear")
    expect(rows(page, "Variables")).to_have_count(3)
    assert (seen(ada, "API_KEY"), seen(ada, "DB_PASSWORD")) == (None, "swordfish")
    link(page, "← Back to the search").click()
    expect(page.get_by_text("No session matches")).to_be_visible()


@pytest.mark.extended
def test_a_cleared_key_is_found_while_a_stream_uses_it(console, connect):
    spark = connect("ada", API_KEY="hunter2")
    stream = spark.readStream.format("rate").load().writeStream.format("noop")
    stream = stream.trigger(processingTime="1 hour").start()
    page = console("sessions?variable=API_KEY")
    open_session(page, spark)
    button(page, "Clear API_KEY").click()
    confirm(page, "Clear")
    expect(region(page, "Still in use")).to_contain_text("API_KEY")
    link(page, "← Back to the search").click()
    expect(rows(page, "Sessions")).to_contain_text("1 old value in use")

    open_session(page, spark)
    button(page, "Interrupt that work").click()
    confirm(page, "Interrupt")
    expect(notice(page)).to_have_text("Cancelled 1 query.")
    expect(region(page, "Still in use")).to_have_count(0)
    assert not stream.isActive


def test_sessions_are_paged_and_filtered(console, crowd):
    crowd([f"user-{number:02}" for number in range(21)], A="set")
    page = console("sessions")
    button(page, "Next").click()
    expect(rows(page, "Sessions")).to_have_text(starting("user-20"))
    rows(page, "Sessions").get_by_role("link").click()
    page.get_by_role("link", name="← Back").click()
    expect(page.get_by_text("21 to 21 of 21")).to_be_visible()
    expect(button(page, "Next")).to_be_disabled()
    button(page, "Previous").click()
    expect(rows(page, "Sessions")).to_have_count(20)
    page.get_by_label("Holds the variable").fill("B")
    expect(page.get_by_text("No session matches")).to_be_visible()
    expect(page).to_have_url(re.compile("variable=B$"))

    asked = []
    page.on("request", lambda sent: asked.append(sent.url))
    page.get_by_label("Holds the fingerprint").fill("hunter2")
    expect(page.get_by_text("That is no fingerprint")).to_be_visible()
    assert page.evaluate("location.hash") == "#/sessions?variable=B"
    assert "hunter2" not in "".join(asked)


@pytest.mark.extended
def test_the_invalid_the_running_and_one_users_are_found_among_many(console, connect, crowd, gate):
    crowd(["", *(f"ann-{number:03}" for number in range(116))], A="set")
    connect("ann").sql(f"SET {PREFIX}SPARK_X=1")
    gate.start(gate.frame(connect("zoe")).collect)
    gate.start(gate.ask_for_pivot_columns, connect("yan"))
    page = console("sessions")
    expect(page.get_by_text("120 sessions")).to_be_visible()
    choose(page, "Invalid")
    expect(rows(page, "Sessions")).to_have_text([re.compile("^ann.*Invalid")])
    choose(page, "Running")
    expect(rows(page, "Sessions")).to_have_text(
        [re.compile(f"^{u}.*1 running") for u in ("yan", "zoe")]
    )
    choose(page, "All")
    page.get_by_label("Exact user").fill("ann")
    expect(rows(page, "Sessions")).to_have_text([re.compile("^ann.*Invalid")])
    expect(page.get_by_text("1 matching session")).to_be_visible()
    page.get_by_label("Exact user").fill('""')
    expect(rows(page, "Sessions")).to_contain_text("(empty user id)")
