"""A team that is set up and run from the page alone."""

import re

import pytest
from playwright.sync_api import expect

from core.web.pages import COSTS, QUICK, READY, fits, press, sees, shown
from helpers import flowers, write_csv

pytestmark = pytest.mark.slow


def test_an_owner_sets_up_double_checking_and_settles_a_dispute(serve, blank_file, open_page, width):
    server = serve(blank_file, *QUICK)
    early = open_page(server, server.post("invite", name="early")["link"], width)
    sees(early, "#row-title", "still setting it up")
    expect(early.locator("#skip")).to_be_hidden()
    owner = open_page(server, width=width)
    owner.get_by_label("What are the classes?").fill("setosa\nversicolor\nvirginica")
    owner.get_by_role("button", name="Start labelling").click()
    owner.click("#open-team")
    owner.get_by_label("Double-check the answers").click()
    sees(owner, "#team .problem", "Give your own name first")
    owner.get_by_label("Your name").fill("Early")
    owner.keyboard.press("Enter")
    sees(owner, "#team .problem", "is a colleague with a link")
    owner.get_by_label("Your name").fill("lead")
    owner.get_by_label("Double-check the answers").click()
    expect(owner.get_by_label("lead (you)")).to_be_checked()
    expect(owner.get_by_role("checkbox", name="early")).not_to_be_checked()
    owner.get_by_label("Ask a second person").fill("100")
    owner.keyboard.press("Tab")
    sees(owner, "#team .state", "At least 100%")
    sees(owner, "#team tbody tr:has-text('early')", "early0")

    row = shown(early)
    press(early, "1")
    sees(owner, "#team tbody tr:has-text('early')", "early1")
    token = server.invite("late")
    sees(owner, "#advice", "second opinion")
    late = open_page(server, f"{server.address.partition('?')[0]}?token={token}", width)
    for _ in range(5):  # a newcomer's first rows come from the queue of someone else
        if shown(late) != row:
            press(late, "s", "skip")
    assert shown(late) == row
    press(late, "2")
    sees(owner, "#team-disputes", "People disagree on 1 row.")
    fits(owner, "#team")
    owner.click("#team-disputes button")
    sees(owner, "#review li", "early: setosa · late: versicolor")
    owner.get_by_label(f"Label of row {row}").select_option("setosa")
    owner.get_by_label(f"Save row {row}").click()
    sees(owner, "#review li", "saved as setosa")
    owner.keyboard.press("Escape")
    expect(owner.locator("#disputes")).to_be_hidden()
    owner.click("#open-history")
    expect(owner.locator("#history li", has_text=f"Row {row} ")).to_have_text(
        [re.compile(name) for name in ("lead", "late", "early")]
    )
    expect(owner.locator("#history li.past")).to_have_count(0)


def test_the_second_person_waits_for_the_last_row_unless_they_take_it_over(serve, tmp_path, open_page, width):
    server = serve(write_csv(tmp_path / "f.csv", flowers().assign(label="").iloc[::19]), *READY)
    slow, quick = (open_page(server, server.post("invite", name=name)["link"], width) for name in ("slow", "quick"))
    row = shown(slow)
    for _ in range(7):  # so many that the slow one's row is overdue
        expect(quick.locator("#row-title:has-text('Row '):visible, #go-on:visible")).to_be_visible()
        if quick.locator("#go-on").is_visible():
            quick.click("#go-on")
        assert shown(quick) != row
        press(quick, "1")
    sees(quick, "#row-title", "Wait a moment, or stop here")
    quick.click("#take-over")
    assert shown(quick) == row


def test_a_phone_shows_the_instructions_first_and_every_cell_and_class_whole(serve, blank_file, open_page):
    server = serve(blank_file, "--classes", ",".join(f"kind {letter}" for letter in "abcdefghij"), *COSTS, *QUICK)
    server.post("instruct", text="Look twice", lines={})
    link = server.post("invite", name="one")["link"]
    page = open_page(server, link, 320)
    shown(page)
    expect(page.locator("#instructions")).to_be_in_viewport(ratio=1)
    assert min(button.bounding_box()["height"] for button in page.locator("#classes button").all()) >= 44
    for part in ("#cells", "#classes"):
        assert page.locator(part).evaluate("each => each.scrollHeight <= each.clientHeight + 1")
    fits(page)
    assert b"is incomplete" in server.request("GET", f"/?{link.partition('?')[2][:-4]}")[1]
    server.post("revoke", name="one")
    sees(page, "#alert", "This link is no longer valid.")


def test_another_spelling_of_a_class_is_offered_as_a_merge(serve, blank_file, open_page):
    server = serve(blank_file, *READY)
    page = open_page(server)
    shown(page)
    page.click("#open-classes")
    page.get_by_label("Its new name").fill("Setosa")
    sees(page, "#rename .primary", "Rename")
    page.get_by_label("Its new name").fill("Virginica")
    sees(page, "#rename .primary", "Merge into “virginica”")
    assert server.attempt("rename", server.token, old="setosa", new="Virginica", merge=False)[0] == 422
    assert b"Type the new name" in server.attempt("rename", server.token, old="setosa", new=" ")[1]
    page.click("#rename .primary")
    expect(page.locator("#classes button")).to_have_count(2)
