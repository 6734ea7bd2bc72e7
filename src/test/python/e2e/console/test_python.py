import re

import pytest
from playwright.sync_api import expect

from .browsing import button, confirm, figure, notice, region, rows

PACKAGES = "spark.hearth.python.packages"


@pytest.mark.extended
def test_an_environment_is_shown_from_its_build_to_its_removal(console, connect, index, api):
    index.add("ranker", "1.5", padding=3 << 20)
    download = index.stall("/files/ranker-1.5-py3-none-any.whl")
    ada, other = connect("ada"), connect("mallory")
    listing = console("python")
    own = console(f"session?user=ada&id={ada.session_id}", "user")
    python = region(own, "Python environment")
    expect(listing.get_by_text("No environments")).to_be_visible()
    expect(python).to_contain_text("The server's own Python")

    for spark in ada, other:
        spark.conf.set(PACKAGES, "ranker")
    expect(figure(python, "State")).to_have_text("Building")
    asked = rows(listing, "Python environments").locator(".packages").get_by_role("listitem")
    expect(asked).to_have_text(["ranker"])
    download.released.set()
    expect(figure(python, "State")).to_have_text("Ready", timeout=60_000)
    expect(python.get_by_role("listitem")).to_have_text(["ranker"])
    python.get_by_text("resolved packages").click()
    expect(python.get_by_role("listitem")).to_contain_text(["ranker==1.5"])
    ready = rows(listing, "Python environments").filter(has_text="ranker==1.5")
    expect(ready).to_contain_text("mallory")
    expect(ready.get_by_role("button")).to_have_count(0)
    (held,) = api("GET", f"/sessions/{ada.session_id}/python", user="ada")["environments"]
    assert held["sessions"] == [{"userId": "ada", "sessionId": ada.session_id}]

    other.conf.unset(PACKAGES)
    ada.conf.set(PACKAGES, "unsent-1.0-py3-none-any.whl")
    expect(python.get_by_label("Why it failed")).to_contain_text("no upload named unsent")
    ada.conf.set(PACKAGES, "no-such-package")
    expect(python.get_by_label("Why it failed")).to_contain_text("no-such-package")
    for line in "no-such-package", "ranker":
        expect(asked.filter(has_text=line)).to_have_text([line])
    button(listing, f"Remove {held['id']}").click()
    # The wheel's 3 MiB stay in the cache, and so in the total.
    expect(listing.get_by_role("dialog")).to_contain_text(re.compile(r"frees [\d.]+ KiB. .*shared"))
    confirm(listing, "Remove")
    expect(notice(listing)).to_have_text("The environment is removed.")
    expect(rows(listing, "Python environments")).to_have_text([re.compile("Failed.*ada")])
    expect(figure(listing, "Disk")).to_have_text(re.compile(r"^[345](\.\d)? MiB of"))
