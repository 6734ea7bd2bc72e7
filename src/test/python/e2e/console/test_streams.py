import re

import pytest
from kept.feeds import Feed
from playwright.sync_api import expect
from pyspark.sql import functions as F

from .browsing import MARKUP, button, confirm, notice, photograph, rows


@pytest.mark.extended
def test_a_kept_stream_is_shown_with_its_error_and_ended(console, connect, api, tmp_path):
    own = console("streams", "user")
    expect(own.get_by_text("No kept streams")).to_be_visible()
    good, bad = Feed(tmp_path, "orders"), Feed(tmp_path, MARKUP + "?#%")
    bad.checkpoint = tmp_path / "checkpoint"
    good.keep(good.read(connect("mallory")))
    ticks = connect("ada").readStream.format("rate-micro-batch").option("rowsPerBatch", 1).load()
    bad.writer(ticks.select(F.raise_error(F.lit("<b>no</b>")))).format("noop").start()

    row = rows(own, "Kept streams")
    expect(row).to_have_text([re.compile(re.escape(bad.name) + ".*Retrying.*none yet", re.S)])
    expect(row.get_by_label("Why it failed")).to_contain_text("<b>no</b>")
    expect(row.locator("img, b")).to_have_count(0)
    viewer, admin = console("streams", "viewer"), console("streams")
    expect(rows(viewer, "Kept streams")).to_contain_text(["ada", re.compile("mallory.*Running")])
    expect(viewer.locator("main button")).to_have_count(0)
    expect(rows(admin, "Kept streams").get_by_role("button")).to_have_count(2)
    photograph(admin, "streams")

    button(own, f"End {bad.name}").click()
    confirm(own, "End stream")
    expect(notice(own)).to_have_text("The stream is ended.")
    button(admin, "End orders").click()
    confirm(admin, "End stream")
    expect(viewer.get_by_text("No kept streams")).to_be_visible()
    assert api("GET", "/streams") == {"streams": []}
