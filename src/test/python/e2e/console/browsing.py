"""Finds things on a page as a person does: by their role and their name."""

import contextlib
import shutil

import pytest
from harness import ROOT
from playwright.sync_api import expect, sync_playwright

MARKUP = "<img src=x onerror=alert(1)>"


@contextlib.contextmanager
def chromium():
    """Playwright allows only one of these at a time."""
    program = shutil.which("chromium") or pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


def go(page, address):
    page.goto(f"{page.url.partition('#')[0]}#/{address}")


def sign_in(page, token):
    page.get_by_label("Token").fill(token)
    page.keyboard.press("Enter")


def button(scope, name):
    return scope.get_by_role("button", name=name, exact=True)


def link(scope, name):
    return scope.get_by_role("link", name=name, exact=True)


def field(scope, name):
    return scope.get_by_role("textbox", name=name, exact=True)


def region(page, name):
    return page.get_by_role("region", name=name, exact=True)


def rows(scope, table):
    return scope.get_by_role("table", name=table, exact=True).locator("tbody tr")


def figure(scope, name):
    return scope.locator(f"dt:text-is('{name}') + dd")


def choose(page, option):
    page.get_by_role("radio", name=option, exact=True).check()


def confirm(page, verb):
    button(page.get_by_role("dialog"), verb).click()


def notice(page):
    return page.get_by_role("status")


def alert(page, text):
    return page.get_by_role("alert").filter(has_text=text)


def open_session(page, spark):
    page.get_by_title(spark.session_id).first.click()
    expect(page.get_by_role("heading", name="Variables", exact=True)).to_be_visible()


def photograph(page, name):
    page.mouse.move(0, 0)
    page.screenshot(path=ROOT / "target" / "screenshots" / f"{name}.png")
