import re

import pytest
from playwright.sync_api import expect
from pyspark.sql import functions as F

from .browsing import button, confirm, figure, go, link, open_session, region, rows


def test_a_viewer_sees_no_control_that_it_cannot_use(console, connect, gate):
    spark = connect("ada", A="set")
    gate.start(gate.frame(spark).collect)
    page = console("sessions", "viewer")
    open_session(page, spark)
    expect(rows(page, "Queries")).to_contain_text("Running")
    expect(region(page, "Output")).to_contain_text("Only the session's owner and admins")
    expect(page.get_by_role("button")).to_have_text(["Sign out"])
    link(page, "Limits").click()
    expect(rows(page, "Limits")).to_have_count(3)
    expect(page.locator("main input, main button")).to_have_count(0)


@pytest.mark.extended
def test_a_user_sees_their_own_work_and_meets_no_refusal(console, connect, gate, api):
    ada, other = connect("ada", A="set"), connect("mallory", B="set")
    for spark, words in (ada, "mine"), (other, "not for ada"):
        spark.range(1).select(F.udf(lambda _, words=words: print(words))("id")).collect()
    own = gate.start(gate.frame(ada).collect)
    gate.start(gate.frame(other).collect)
    gate.wait_for(2)

    page = console("overview", "user")
    failed, answers = [], []
    page.on("response", lambda answer: (answers if answer.ok else failed).append(answer))
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(
        ["Overview", "Queries", "Streams", "Sessions", "Tables", "Files", "Secrets"]
    )
    expect(figure(page, "Sessions")).to_have_text("1")
    expect(rows(page, "Running queries")).to_have_count(1)
    link(page, "Sessions").click()
    expect(rows(page, "Sessions")).to_have_count(1)
    open_session(page, ada)
    expect(page.get_by_role("log").locator("samp")).to_have_text(["mine"])
    expect(page.get_by_role("button")).to_have_text(["Sign out", "Cancel"])
    rows(page, "Queries").first.get_by_role("link").click()
    button(page, "Cancel query").click()
    confirm(page, "Cancel query")
    assert own.exception(60)
    go(page, "limits")
    expect(page.get_by_text("This page is for operators")).to_be_visible()
    assert failed == []
    said = "".join(answer.text() for answer in list(answers) if "/api/" in answer.url)
    assert ada.session_id in said
    assert not re.search(f"mallory|{other.session_id}", said)

    go(page, f"session?user=mallory&id={other.session_id}")
    expect(page.get_by_text("This link is to another user's work")).to_be_visible()
    go(page, "query?id=" + api("GET", "/queries", user="mallory")["queries"][0]["queryId"])
    expect(page.get_by_text("Your token shows only your own")).to_be_visible()
    status = page.evaluate(
        """path => import("./console/core/api.js")
          .then(({ get }) => get(path, { user: "mallory" })).catch((error) => error.status)""",
        f"sessions/{other.session_id}/environment",
    )
    assert status == 404
