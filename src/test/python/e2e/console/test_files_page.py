import re
import zipfile

import pytest
from home_files import Home
from playwright.sync_api import expect

from .browsing import MARKUP, alert, button, confirm, go, link, notice, photograph, rows

PAGE = b"<script>document.title = 'ran'</script>"


def upload(page, files):
    with page.expect_file_chooser() as chooser:
        button(page, "Upload").click()
    chooser.value.set_files(
        [{"name": name, "mimeType": "text/html", "buffer": data} for name, data in files.items()]
    )


def download(page, control):
    with page.expect_download() as saved:
        button(page, control).click()
    return saved.value


def test_a_user_uploads_downloads_and_deletes(console, secured, tokens):
    home, odd = Home(secured, tokens["user"]), f"{MARKUP} 50%+;#名.csv"
    page = console("files?path=trip/in", "user")
    expect(page.get_by_text("Nothing is here yet")).to_be_visible()
    expect(page.get_by_role("searchbox", name="User")).to_have_count(0)
    upload(page, {"page.html": PAGE, odd: b"a,b"})
    expect(rows(page, "Files").locator("td.main")).to_have_text([odd, "page.html"])
    assert home.zipped("trip/in") == {"page.html": PAGE, odd: b"a,b"}
    photograph(page, "files")

    saved = download(page, "Download page.html")
    assert (saved.suggested_filename, saved.path().read_bytes()) == ("page.html", PAGE)
    expect(page).to_have_title("Files · Hearth")
    upload(page, {"page.html": b"new"})
    confirm(page, "Replace")
    expect(notice(page)).to_have_text("Uploaded 1 file.")
    button(page, f"Delete {odd}").click()
    confirm(page, "Delete")
    expect(rows(page, "Files")).to_have_count(1)

    link(page, "trip").click()
    with zipfile.ZipFile(download(page, "Zip in").path()) as archive:
        assert (archive.namelist(), archive.read("page.html")) == (["page.html"], b"new")
    link(page, "Home").click()
    button(page, "Delete trip").click()
    expect(page.get_by_role("dialog")).to_contain_text("All that this folder holds")
    confirm(page, "Delete")
    expect(notice(page)).to_have_text("trip is deleted.")
    assert "trip" not in home.names()


@pytest.mark.extended
def test_an_admin_has_a_home_and_a_viewer_none(console, secured, tokens):
    home = Home(secured, tokens["admin"])
    home.put("reports/2026/january.csv", bytes(5000))
    home.put("notes.txt", b"notes")
    page = console("files")
    expect(rows(page, "Files").locator("td.main")).to_have_text(["reports/", "notes.txt"])
    for width in 1280, 960, 380:
        page.set_viewport_size({"width": width, "height": 700})
        photograph(page, f"files-{width}")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert download(page, "Download as zip").suggested_filename == "home.zip"
    go(page, "files?path=notes.txt")
    expect(page.get_by_text("Nothing is here yet")).to_be_visible()
    upload(page, {"below": b""})
    expect(alert(page, "leads through the file notes.txt")).to_be_visible()
    go(page, "files?path=../reports")
    link(page, "2026/").click()
    expect(rows(page, "Files")).to_have_text([re.compile(r"january\.csv4\.9 KiB")])

    viewer = console("files", "viewer")
    expect(viewer.get_by_text("This page is for users")).to_be_visible()
    expect(link(viewer, "Files")).to_have_count(0)


@pytest.mark.extended
def test_without_authentication_any_clients_home_is_named(visit, server):
    Home(server, user="grace h").put("mine/a.txt", b"hers")
    page = visit(server, "files")
    page.get_by_role("searchbox", name="User").fill("grace h")
    link(page, "mine/").click()
    assert download(page, "Download a.txt").path().read_bytes() == b"hers"
