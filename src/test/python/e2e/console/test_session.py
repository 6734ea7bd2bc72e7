import os
import re

import pytest
from playwright.sync_api import expect
from probes import PREFIX, stored
from pyspark.errors import PySparkException
from pyspark.sql import functions as F
from worker_probes import in_worker

from .browsing import MARKUP, button, confirm, notice, open_session, region, rows


def test_markup_shows_as_text_and_any_name_can_be_cleared(console, connect):
    user = f"<b>{MARKUP}</b>&#"
    spark = connect(user, KEPT="set")
    for name in (MARKUP, "", ".."):
        spark.sql(f"SET `{PREFIX}{name}`=set")
    page = console("sessions")
    expect(rows(page, "Sessions")).to_contain_text(user)
    open_session(page, spark)
    expect(page.get_by_role("heading", level=1)).to_have_text(user)
    expect(region(page, "Problems")).to_contain_text(MARKUP)
    expect(rows(page, "Variables").filter(has_text=MARKUP)).to_have_count(1)
    expect(page.locator("main img, main b")).to_have_count(0)

    for left, name in ((3, MARKUP), (2, ".."), (1, "(empty name)")):
        button(page, f"Clear {name}").click()
        expect(page.get_by_role("dialog")).to_contain_text(name)
        confirm(page, "Clear")
        expect(rows(page, "Variables")).to_have_count(left)
    assert stored(spark) == {"KEPT"}


@pytest.mark.extended
def test_of_two_long_names_the_invalid_one_is_marked(console, connect):
    start = "LONG_" * 40
    spark = connect("ada", **{f"{start}GOOD": "set"})
    spark.sql(f"SET `{PREFIX}{start}is-bad`=set")
    page = console(f"session?user=ada&id={spark.session_id}")
    expect(rows(page, "Variables")).to_have_text(
        [re.compile("_is-badInvalid"), re.compile("_GOODhidden")]
    )


def test_the_keyboard_alone_interrupts_and_closes(console, connect):
    def tab_to(target):
        expect(target).to_be_visible()
        for _ in range(20):
            if target.evaluate("node => node === document.activeElement"):
                return
            page.keyboard.press("Tab")
        pytest.fail(f"Tab does not reach {target}")

    def press(target):
        tab_to(target)
        page.keyboard.press("Enter")

    spark = connect("ada", A="set")
    page = console("sessions")
    press(page.get_by_title(spark.session_id))
    tab_to(button(page, "Interrupt"))
    spark.conf.set(PREFIX + "B", "set")
    expect(rows(page, "Variables")).to_have_count(2)
    expect(button(page, "Interrupt")).to_be_focused()

    page.keyboard.press("Enter")
    expect(button(page, "Cancel")).to_be_focused()
    press(button(page.get_by_role("dialog"), "Interrupt"))
    expect(notice(page)).to_have_text("Nothing was running.")
    expect(button(page, "Interrupt")).to_be_focused()
    press(button(page, "Close session"))
    press(button(page.get_by_role("dialog"), "Close session"))
    expect(page.get_by_text("No sessions yet")).to_be_visible()
    with pytest.raises(PySparkException, match="SESSION_CLOSED"):
        spark.range(1).collect()
    page.go_back()
    expect(page.get_by_text("This session is gone")).to_be_visible()


def test_output_shows_while_the_query_runs(console, connect, gate):
    wait = gate.function()

    def talk(value):
        print(f"\x1b[31m{MARKUP}\x1b[0m the-secret-value \u202e", flush=True)
        return wait(value)

    spark = connect("ada", API_KEY="the-secret-value")
    page = console(f"session?user=ada&id={spark.session_id}")
    expect(page.get_by_text("Nothing printed yet")).to_be_visible()
    running = gate.start(spark.range(1).select(F.udf(talk, "long")("id")).collect)

    printed = page.get_by_role("log").locator("samp")
    expect(printed).to_have_text([re.compile(rf"^{re.escape(MARKUP)} .+ \\u\{{202e\}}$")])
    expect(rows(page, "Queries")).to_have_text([re.compile("talk.*Running")])
    assert "the-secret-value" not in page.content()
    gate.open()
    running.result(60)
    expect(rows(page, "Queries")).to_contain_text("Finished")
    expect(printed).to_have_count(1)


@pytest.mark.parametrize("pattern", ["\r{}%", pytest.param("{}%\r", marks=pytest.mark.extended)])
def test_a_progress_bar_shows_its_latest_state(console, connect, gate, pattern):
    wait = gate.function()

    def draw(states):
        os.write(2, "".join(map(pattern.format, states)).encode())

    def train():
        draw(range(51))
        wait()
        draw(range(51, 101))
        os.write(2, b"\n\rnext bar\n")
        raise ValueError("diverged")

    spark = connect("trainer")
    page = console(f"session?user=trainer&id={spark.session_id}")
    running = gate.start(in_worker, spark, train)
    printed = page.get_by_role("log").locator("samp")
    expect(printed).to_have_text(["50%"])
    gate.open()
    expect(printed).to_have_text(["100%", "next bar"])

    assert "diverged" in str(running.exception(60))
    rows(page, "Queries").get_by_role("link").click()
    expect(region(page, "Error")).to_contain_text("last output: 100% next bar")


@pytest.mark.extended
def test_a_flood_of_output_is_followed_to_its_end_and_bounded(console, connect):
    def flood(value):
        print("\n".join(f"line {number}" for number in range(2500)), flush=True)
        return value

    spark = connect()
    page = console(f"session?user=ada&id={spark.session_id}")
    spark.range(1).select(F.udf(flood, "long")("id")).collect()
    log = page.get_by_role("log")
    expect(log.locator("samp").last).to_have_text("line 2499")
    expect(log).to_contain_text(re.compile("Only the last 2,000 lines|The server dropped"))
    assert log.locator("samp").count() <= 2000
    assert log.evaluate("node => node.scrollHeight - node.scrollTop - node.clientHeight") < 2
