import os
import re

import pytest
from playwright.sync_api import expect
from pyspark.sql import functions as F

from .browsing import alert, button, confirm, field, notice, photograph, rows

FIRST, SECOND = "first-made-up-value", "second-made-up\nvalue"


def store(page, value, name=None):
    if name:
        button(page, "New secret").click()
        field(page, "Name").fill(name)
    field(page, "Value").fill(value)
    photograph(page, "secrets")
    button(page, "Store").click()


@pytest.mark.extended
def test_a_secret_is_made_rotated_and_deleted_and_never_shown(
    console, visit, secured, token_file, connect
):
    def in_workers():
        read = F.udf(lambda _: os.environ["API_KEY"])
        return spark.range(1).select(read("id")).first()[0]

    page, spark = console("secrets", "user"), connect("ada")
    urls = []
    page.on("request", lambda sent: urls.append(sent.url))
    expect(page.get_by_text("No secrets")).to_be_visible()
    store(page, FIRST, "fx_key")
    expect(rows(page, "Secrets")).to_have_text([re.compile("fx_keyada.*RotateDelete")])
    expect(field(page, "Value")).to_have_count(0)
    spark.conf.set("spark.hearth.python.envFrom.API_KEY", "fx_key")
    assert in_workers() == FIRST

    button(page, "Rotate fx_key").click()
    expect(field(page, "Value")).to_have_value("")
    store(page, SECOND)
    expect(field(page, "Value")).to_have_count(0)
    assert in_workers() == SECOND
    store(page, FIRST, "fx_key")
    confirm(page, "Cancel")
    button(page, "Cancel").click()
    assert in_workers() == SECOND
    assert "made-up" not in page.content() + "".join(urls)

    other = visit(secured, "secrets", token_file.add("grace", "user"))
    expect(other.get_by_text("No secrets")).to_be_visible()
    spark.sql("GRANT READ ON SECRET fx_key TO grace")
    expect(rows(other, "Secrets")).to_contain_text("fx_key")
    expect(rows(other, "Secrets").get_by_role("button")).to_have_count(0)
    store(other, "taken", "fx_key")
    confirm(other, "Replace")
    expect(alert(other, "That was not done")).to_be_visible()

    admin = console("secrets")
    button(admin, "Delete fx_key").click()
    photograph(admin, "secrets-admin")
    confirm(admin, "Delete")
    expect(notice(admin)).to_have_text("fx_key is deleted.")
    expect(page.get_by_text("No secrets")).to_be_visible()
