import re

import pytest
from playwright.sync_api import expect
from pyspark.errors import PySparkException
from worker_probes import in_worker

from .browsing import (
    MARKUP,
    button,
    choose,
    confirm,
    figure,
    go,
    link,
    notice,
    photograph,
    region,
    rows,
)


def test_one_query_is_found_read_and_cancelled_while_another_goes_on(console, connect, gate):
    spared = gate.start(gate.frame(connect("ada"), tasks=2).collect)
    gate.wait_for(2)
    doomed = gate.start(gate.frame(connect("ada"), tasks=8).collect)
    page = console("queries")
    choose(page, "Running")
    expect(rows(page, "Queries")).to_have_text(
        [re.compile("adaWaiting for a task slot.*0 of 8"), re.compile("adaRunning.*0 of 2")]
    )
    photograph(page, "queries")

    rows(page, "Queries").first.get_by_role("link").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Query of ada")
    expect(region(page, "Plan")).to_contain_text("EvalPython")
    expect(region(page, "Waiting")).to_contain_text("Waiting for a task slot")
    button(page, "Cancel query").click()
    confirm(page, "Cancel query")
    expect(notice(page)).to_have_text(re.compile("^The query is (cancelled|stopping)"))
    expect(figure(page, "State")).to_have_text("Cancelled")
    assert isinstance(doomed.exception(60), PySparkException)

    link(page, "← Back to the search").click()
    expect(rows(page, "Queries")).to_have_text([re.compile("0 of 2")])
    rows(page, "Queries").get_by_role("link").click()
    expect(page.get_by_text("2 tasks running, and 0 waiting")).to_be_visible()
    page.go_back()
    gate.open()
    assert len(spared.result(60)) == 2
    expect(page.get_by_text("No query matches")).to_be_visible()


@pytest.mark.extended
def test_the_dialog_says_that_a_cancelled_streams_owner_gets_no_error(console, connect):
    source = connect("streamer").readStream.format("rate").load()
    stream = source.writeStream.format("noop").trigger(processingTime="1 hour").start()
    page = console("queries?user=streamer&state=running")
    expect(rows(page, "Queries")).to_have_text([re.compile("for new data")])
    button(page, "Cancel").click()
    expect(page.get_by_role("dialog")).to_contain_text("It stops, and streamer gets no error")
    confirm(page, "Cancel stream")
    expect(notice(page)).to_have_text(re.compile("^The stream is (cancelled|stopping)"))
    assert stream.awaitTermination(30) and stream.exception() is None


def test_the_short_id_that_a_list_shows_finds_a_sessions_queries(console, connect):
    sought, other = connect("twin"), connect("twin")
    sought.range(111).collect()
    other.range(222).collect()
    page = console("sessions")
    short = page.get_by_title(sought.session_id).inner_text()
    assert short != sought.session_id
    link(page, "Queries").click()
    expect(rows(page, "Queries").first).to_contain_text("222")
    page.get_by_label("Session", exact=True).fill(short)
    expect(rows(page, "Queries")).to_have_text([re.compile(r"range\(0, 111\)")])


@pytest.mark.extended
def test_a_failed_querys_text_and_error_stay_text(console, connect):
    with pytest.raises(PySparkException):
        connect("failing").sql(f"SELECT raise_error('{MARKUP}')").collect()
    page = console("queries?user=failing&state=failed")
    rows(page, "Queries").get_by_role("link", name=MARKUP).click()
    expect(region(page, "Text")).to_contain_text(MARKUP)
    expect(region(page, "Error")).to_contain_text(MARKUP)
    expect(page.locator("main img")).to_have_count(0)
    expect(button(page, "Cancel query")).to_have_count(0)


@pytest.mark.extended
def test_queries_are_paged_with_the_newest_first(console, connect):
    spark = connect("pager")
    for number in range(21):
        spark.range(1000 + number, 1001 + number).collect()
    page = console("queries")
    page.get_by_label("Session", exact=True).fill(f" {spark.session_id} ")
    expect(page).to_have_url(re.compile(spark.session_id))
    expect(rows(page, "Queries").first).to_contain_text("1020")
    button(page, "Next").click()
    expect(rows(page, "Queries")).to_have_text([re.compile("1000")])
    page.get_by_label("User", exact=True).fill("page")
    button(page, "Clear the filters").click()
    expect(rows(page, "Queries")).to_have_count(20)


@pytest.mark.extended
def test_going_back_from_a_query_shows_the_page_that_was_left(console, connect):
    spark = connect("returner")
    for number in range(42):
        spark.range(2000 + number, 2001 + number).collect()
    page = console("queries?user=returner")
    for first in "21 to 40", "41 to 42":
        button(page, "Next").click()
        expect(page.get_by_text(first)).to_be_visible()

    for go_back in page.go_back, link(page, "← Back to the search").click:
        rows(page, "Queries").last.get_by_role("link").click()
        expect(region(page, "Text")).to_contain_text("range(2000, 2001)")
        go_back()
        expect(page.get_by_text("41 to 42")).to_be_visible()
    page.reload()
    button(page, "Previous").click()
    expect(page.get_by_text("21 to 40")).to_be_visible()
    choose(page, "Finished")
    expect(page.get_by_text("1 to 20", exact=True)).to_be_visible()
    assert page.evaluate("location.hash") == "#/queries?user=returner&state=finished"

    go(page, f"session?user=returner&id={spark.session_id}")
    button(page, "Next").click()
    expect(page.get_by_text("6 to 10")).to_be_visible()
    rows(page, "Queries").last.get_by_role("link").click()
    expect(region(page, "Text")).to_contain_text("range(2032, 2033)")
    page.go_back()
    expect(page.get_by_text("6 to 10")).to_be_visible()


@pytest.mark.extended
def test_a_run_is_found_by_its_name_and_tag_and_shows_its_output(console, connect):
    spark, printed = connect("nightly"), f"loaded {MARKUP}"
    spark.conf.set("spark.app.name", MARKUP)
    spark.range(1).collect()
    spark.addTag("load & save")
    in_worker(spark, lambda: print(printed))
    connect("nightly").range(2).collect()

    page = console("queries?user=nightly")
    expect(rows(page, "Queries")).to_have_count(3)
    page.get_by_label("Application", exact=True).fill(MARKUP)
    expect(rows(page, "Queries")).to_have_count(2)
    photograph(page, "queries-by-name")
    page.get_by_label("Tag", exact=True).fill("load & save")
    expect(rows(page, "Queries")).to_have_text([re.compile("load & save")])
    rows(page, "Queries").get_by_role("link").click()
    expect(page.locator("main p", has_text=MARKUP)).to_contain_text("load & save")
    expect(region(page, "Output")).to_contain_text(printed)
    expect(page.locator("main img")).to_have_count(0)
    photograph(page, "query-with-output")
