import re

import pytest
from playwright.sync_api import expect
from probes import PREFIX, seen
from pyspark.errors import PySparkException

from .browsing import alert, button, confirm, field, notice, photograph, region, rows


def form(page, name):
    return page.get_by_role("form", name=name, exact=True)


def test_changing_a_limit_after_a_preview(console, connect):
    spark = connect("ada", A="set", B="set")
    connect("dashboards", A="set")
    page = console("limits")
    field(page, "Variables").fill("1")
    expect(rows(page, "Broken sessions")).to_have_text([re.compile("^ada.*number 2")])
    assert seen(spark, "A") == "set"

    button(form(page, "Limits"), "Apply").dblclick()
    expect(page.get_by_role("dialog")).to_have_count(1)
    expect(page.get_by_role("dialog")).to_contain_text("Variables: from 100 to 1")
    confirm(page, "Change")
    expect(notice(page)).to_have_text("The limits are changed.")
    expect(page.get_by_role("dialog")).to_have_count(0)
    with pytest.raises(PySparkException, match="TOO_MANY_VARIABLES"):
        seen(spark, "A")

    reset = button(form(page, "Limits"), "Reset to configured")
    reset.click()
    confirm(page, "Reset")
    expect(reset).to_be_disabled()
    assert seen(spark, "A") == "set"


def test_a_unit_is_read_and_one_bad_field_changes_nothing(console, api):
    page = console("limits")
    field(page, "Total size").fill("256 KiB")
    field(page, "Variables").fill("10 20")
    page.keyboard.press("Enter")
    expect(alert(page, "Nothing was changed. Variables: “10 20” is not one")).to_be_visible()
    expect(field(page, "Variables")).to_have_attribute("aria-invalid", "true")
    assert api("GET", "/overrides")["limits"] == []

    field(page, "Variables").fill("1k")
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog").get_by_role("listitem")).to_have_text(
        [
            "Variables: from 100 to 1,000",
            "Total size: from 128 KiB (131,072 bytes) to 256 KiB (262,144 bytes)",
        ]
    )
    confirm(page, "Change")
    expect(notice(page)).to_have_text("The limits are changed.")
    limits = api("GET", "/limits")
    assert (limits["maxVariables"], limits["maxTotalSizeBytes"]) == (1000, 262_144)


@pytest.mark.extended
def test_an_override_that_equals_its_setting_shows_and_can_be_reset(console, api):
    api("PATCH", "/limits", {"maxVariables": 100})
    api("PATCH", "/quotas", {"maxQuerySeconds": None})
    page = console("limits")
    for table, name in ("Limits", "Variables"), ("Default quotas", "Query time"):
        overridden = rows(page, table).filter(has_text="Override")
        expect(overridden).to_have_text([re.compile(f"^{name}")])
        button(form(page, table), "Reset to configured").click()
        confirm(page, "Reset")
        expect(overridden).to_have_count(0)
    assert api("GET", "/overrides") == {"limits": [], "quotas": [], "configuredQuotas": {}}


@pytest.mark.extended
def test_the_preview_blames_only_this_change_and_stays_live(console, connect, crowd):
    connect("already").sql(f"SET {PREFIX}SPARK_X=1")
    page = console("limits")
    field(page, "Variables").fill("200")
    expect(region(page, "Preview")).to_have_text(
        "This breaks no session1 session would stay invalid."
    )

    crowd([f"user-{number:02}" for number in range(21)], A="set", B="set")
    field(page, "Variables").fill("1")
    page.keyboard.press("Enter")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("This breaks 21 sessions")
    crowd(["user-late"], A="set", B="set")
    expect(dialog).to_contain_text("This breaks 22 sessions")
    for _ in range(4):
        button(dialog, "Next").click()
    expect(rows(dialog, "Broken sessions")).to_contain_text(["user-20", "user-late"])


@pytest.mark.extended
def test_a_huge_number_is_neither_audited_nor_rounded(console, secured, api):
    api("PATCH", "/limits", {"maxTotalSizeBytes": 2**53 + 1})
    audited = (secured.data_dir / "audit.log").read_text()
    page = console("limits")
    expect(rows(page, "Limits").last).to_contain_text("9,007,199,254,740,993 bytes")
    field(page, "Variables").fill("9" * 20)
    expect(rows(page, "Limits").first).to_contain_text("The most is 2,147,483,647")
    for _ in range(3):
        page.wait_for_event("response", lambda answer: "/limits" in answer.url)
    assert (secured.data_dir / "audit.log").read_text() == audited


def test_quotas_are_set_for_everybody_and_for_one_user(console, api):
    page = console("limits")
    field(page, "Query time").fill("1 h 30 min")
    page.keyboard.press("Enter")
    confirm(page, "Change")
    expect(notice(page)).to_have_text("The default quotas are changed.")

    button(page, "Add a user").click()
    own = form(page, "A user's quotas")
    field(own, "Query time").fill("none")
    field(own, "Sessions").fill("0")
    button(own, "Apply").click()
    expect(alert(page, "Type the user's id first")).to_be_visible()
    field(own, "User").fill("barred ")
    button(own, "Apply").click()
    confirm(page, "Change")
    expect(rows(page, "Users' quotas")).to_contain_text("barredNo limitdefault0")
    assert api("GET", "/quotas") == {
        "default": {"maxQuerySeconds": 5400},
        "users": {"barred": {"maxQuerySeconds": None, "maxSessionsPerUser": 0}},
    }

    button(page, "Edit barred").click()
    button(own, "Reset to default").click()
    confirm(page, "Reset")
    expect(page.get_by_text("No exceptions")).to_be_visible()
    assert api("GET", "/quotas") == {"default": {"maxQuerySeconds": 5400}, "users": {}}


def test_a_size_is_shown_in_the_unit_that_was_typed(console):
    page = console("limits")
    for size in "2 GB", "2 GiB", "1.5 GB", "500 MB":
        field(page, "Uploads").fill(size)
        page.keyboard.press("Enter")
        expect(page.get_by_role("dialog")).to_contain_text(f"to {size} (")
        confirm(page, "Change")
        expect(rows(page, "Default quotas").last).to_contain_text(f"{size}Override")
        expect(field(page, "Uploads")).to_be_empty()


@pytest.mark.extended
def test_a_lower_query_time_names_the_running_queries_that_it_cancels(console, connect, gate, api):
    api("PATCH", "/quotas", {"maxQuerySeconds": None}, user="exempt")
    doomed, spared = (gate.start(gate.frame(connect(user)).collect) for user in ("ada", "exempt"))
    gate.wait_for(2)
    page = console("limits")
    dialog = page.get_by_role("dialog")
    field(page, "Query time").fill("1 h")
    expect(region(page, "Preview")).to_have_text(
        "No running query is past this time1 running query would be cancelled on reaching it."
    )
    field(page, "Query time").fill("1 s")
    page.keyboard.press("Enter")
    expect(dialog).to_contain_text("1 running query is past this time")
    expect(rows(dialog, "Overdue queries")).to_have_text([re.compile("^ada")])
    photograph(page, "overdue")
    confirm(page, "Change")
    assert doomed.exception(30).getCondition() == "QUOTA_EXCEEDED"

    button(page, "Edit exempt").click()
    button(form(page, "A user's quotas"), "Reset to default").click()
    expect(rows(dialog, "Overdue queries")).to_have_text([re.compile("^exempt")])
    assert not spared.done()
    confirm(page, "Reset")
    assert spared.exception(30).getCondition() == "QUOTA_EXCEEDED"
