import subprocess

import pytest
from harness import ROOT
from playwright.sync_api import expect

from .browsing import alert, button, confirm, field, notice, rows, sign_in


def test_signing_in_and_out(visit, secured, tokens):
    page = visit(secured, "sessions")
    sign_in(page, "wrong")
    expect(alert(page, "That token is wrong")).to_be_visible()
    sign_in(page, tokens["gateway"])
    expect(alert(page, "none of the roles user, viewer and admin")).to_be_visible()
    sign_in(page, "sc://localhost:15002")
    expect(alert(page, "That URL holds no token")).to_be_visible()
    sign_in(page, "two wörds")
    expect(alert(page, "one word of ASCII")).to_be_visible()
    sign_in(page, f" Authorization: Bearer {tokens['admin']} ")
    expect(page.get_by_text("No sessions yet")).to_be_visible()
    page.reload()
    button(page, "Sign out").click()
    page.reload()
    expect(page.get_by_label("Token")).to_be_focused()


@pytest.mark.extended
def test_what_the_token_command_prints_signs_in(visit, secured):
    for role in "admin", "user":
        printed = subprocess.run(
            [ROOT / "bin" / "hearth", "token", "pasted", role],
            env=secured.env,
            stdout=subprocess.PIPE,
            text=True,
            timeout=60,
            check=True,
        ).stdout
        page = visit(secured)
        sign_in(page, printed)
        expect(page.get_by_role("banner")).to_contain_text(f"pasted{role}")


@pytest.mark.extended
def test_a_token_that_is_removed_ends_in_the_form(visit, secured, token_file):
    token = token_file.add("leaver", "viewer")
    page = visit(secured)
    sign_in(page, token)
    expect(button(page, "Sign out")).to_be_visible()
    token_file.remove(token)
    expect(alert(page, "wrong, removed or expired")).to_be_visible()


@pytest.mark.extended
@pytest.mark.parametrize("down", ["server", "provider"])
def test_a_sign_in_that_cannot_be_checked_lasts_and_is_retried(visit, secured, tokens, down):
    def fail(route):
        problem = {"detail": "The identity provider does not answer."}
        route.abort() if down == "server" else route.fulfill(status=503, json=problem)

    page = visit(secured)
    expect(page.get_by_label("Token")).to_be_visible()
    page.route("**/api/v1/identity*", fail)
    sign_in(page, tokens["admin"])
    expect(alert(page, "does not answer. The console keeps trying.")).to_be_visible()
    page.reload()
    expect(alert(page, "does not answer")).to_be_visible()
    button(page, "Sign out").click()
    assert page.evaluate("sessionStorage.length") == 0

    sign_in(page, tokens["admin"])
    expect(alert(page, "does not answer")).to_be_visible()
    page.unroute("**/api/v1/identity*")
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()


@pytest.mark.extended
@pytest.mark.usefixtures("admin")
def test_an_open_server_asks_for_no_token_and_allows_changes(visit, server):
    page = visit(server, "limits")
    expect(page.get_by_text("No sign-in needed")).to_be_visible()
    field(page, "Name length").fill("64")
    page.keyboard.press("Enter")
    confirm(page, "Change")
    expect(notice(page)).to_have_text("The limits are changed.")
    expect(rows(page, "Limits").filter(has_text="Name length")).to_contain_text("64")


def test_a_token_in_a_url_is_decoded_as_pyspark_does(visit, secured, tokens):
    page = visit(secured)
    escaped = "".join(f"%{byte:02X}" for byte in tokens["user"].encode())
    sign_in(page, f"sc://localhost/;token={escaped};user_id=ada")
    expect(button(page, "Sign out")).to_be_visible()
