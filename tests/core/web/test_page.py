"""The page in a real browser."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from core.web.pages import READY, press, sees, shown
from helpers import blobs, flowers, write_csv

pytestmark = pytest.mark.slow


def answer_until_offer(page, truth, most=1000):
    title, answers, offer = (f"document.querySelector('#{name}')" for name in ("row-title", "answers", "offer"))
    for _ in range(most):
        state = f"(!{offer}.hidden || /\\d/.test({title}.textContent)) && [{offer}.hidden, {title}.textContent]"
        asking, row = page.wait_for_function(f"() => {state}").json_value()
        if not asking:
            return
        before = page.locator("#answers").inner_text()
        page.keyboard.press(str(truth[int(row.split()[1]) - 2] + 1))
        page.wait_for_function(f"before => {answers}.textContent != before || !{offer}.hidden", arg=before)


def test_a_whole_job_by_keyboard_from_a_german_spreadsheet(serve, open_page, tmp_path):
    rows, truth = blobs(400, spread=0.8)
    table = pd.DataFrame(rows.round(2), columns=["Größe", "Höhe"]).assign(label="")
    page = open_page(serve(write_csv(tmp_path / "Blüten.csv", table, sep=";", decimal=",", encoding="cp1252")))
    expect(page.get_by_label("What are the classes?")).to_be_focused()
    page.keyboard.type("grün\nblau\nrot")
    for typed in (None, "0,5", "-1"):
        page.keyboard.press("Tab")
        page.keyboard.type(typed or "")
    page.keyboard.press("Enter")
    sees(page, "#settings .problem", "above 0")
    page.get_by_label("One wrong label costs").fill("2")
    page.keyboard.press("Enter")
    expect(page.locator("#settings")).to_be_hidden()

    # A slow first fit would let all the answers pass, and leave the chart with a single point.
    answer_until_offer(page, truth, most=12)
    expect(page.locator("#errors")).to_have_text(re.compile(r"\d+–\d+"))
    answer_until_offer(page, truth)
    sees(page, "#advice", "costs 0.5")
    expect(page.locator("#chart .total")).to_be_visible()
    expect(page.locator("#chart .range")).to_be_visible()
    expect(page.locator("#errors")).to_have_text(re.compile(r"\d+–\d+"))
    expect(page.locator("#chart").get_by_text("stop")).to_be_visible()
    asked = int(page.locator("#answers").inner_text())
    page.keyboard.press("Enter")
    sees(page, "#mode", "Audit")
    answer_until_offer(page, truth)
    expect(page.locator("#answers")).to_have_text(str(asked + 200))
    sees(page, "#offer-text", "95% confidence")

    page.get_by_role("button", name="Export").last.press("Enter")
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    out = pd.read_excel(download.value.path(), engine="openpyxl")
    assert download.value.suggested_filename == "Blüten-labelled.xlsx"
    assert out["Größe"].tolist() == table["Größe"].tolist()
    assert (out["suffice_source"] == "given").sum() == asked + 200
    assert (out["suffice_label"] == pd.Series(["grün", "blau", "rot"])[truth].to_numpy()).mean() > 0.97


def test_skip_undo_history_reload_two_tabs_and_a_restart(serve, open_page, blank_file):
    server = serve(blank_file, *READY)
    page = open_page(server)
    first = shown(page)
    sees(page, "#cells", flowers()["garden"][first - 2])
    expect(page.locator("#cells dd").first).to_have_text(str(flowers()["serial"][first - 2]))
    press(page, "1")
    second = shown(page)
    press(page, "2")
    press(page, "u", "undo")
    assert shown(page) == second
    press(page, "s", "skip")
    assert shown(page) != second

    page.keyboard.press("h")
    page.get_by_role("button", name=f"Change row {first}", exact=True).press("Enter")
    sees(page, "#mode", "Changing an answer")
    assert shown(page) == first
    press(page, "3")
    page.keyboard.press("h")
    expect(page.locator("#history li > span")).to_have_text(
        [
            re.compile(rf"^{re.escape(text)}\d")
            for text in ("virginica", "skipped", "versicolor (undone)", "setosa (changed)")
        ]
    )
    expect(page.locator("#history li").last).to_be_in_viewport()
    page.keyboard.press("Escape")

    current = shown(page)
    page.reload()
    assert shown(page) == current
    assert shown(open_page(server)) != current

    server.kill()
    page.bring_to_front()
    page.keyboard.press("1")
    sees(page, "#alert", "Your answer may not have been saved")
    assert shown(page) == current
    again = serve(blank_file, "--port", server.port)
    page.keyboard.press("1")
    sees(page, "#alert", "no longer valid")
    expect(open_page(again).locator("#answers")).to_have_text("1")


def test_type_ahead_new_classes_and_hostile_cells_on_a_phone(serve, open_page, tmp_path):
    markup = "<img src=x onerror=alert(1)><script>alert(2)</script>" + "w" * 300
    table = flowers().assign(**{"<b>note</b>": [f"{markup} {n}" for n in range(150)], "label": ""})
    classes = ",".join([f"card_topic_{n}" for n in range(76)] + ["<i>lost</i> or stolen"])
    page = open_page(
        serve(write_csv(tmp_path / "f.csv", table), "--classes", classes, "--max-questions", 9, "--config", "paper")
    )
    page.set_viewport_size({"width": 360, "height": 700})
    shown(page)
    sees(page, "#cells", markup)
    assert page.locator("#cells img, #cells b, #classes i").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 360

    page.keyboard.type("/stol")
    press(page, "Enter")
    sees(page, "#saved", "saved as <i>lost</i> or stolen")
    page.keyboard.type("refund\n")
    page.locator("#add-class").click()
    sees(page, "#saved", "saved as refund")
    expect(page.locator("#classes button")).to_have_count(78)

    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


def test_numbers_from_the_set_up_to_the_review(serve, open_page, tmp_path):
    page = open_page(serve(write_csv(tmp_path / "f.csv", flowers().iloc[::3, 1:4])))
    page.get_by_label("The labels are numbers").check()
    page.get_by_label("A value is wrong when").fill("5%")
    page.keyboard.press("Enter")
    expect(page.get_by_label("The value")).to_be_focused()
    for text in ("1,5", "1.6", "1.7", "1.8", "1.9"):
        page.keyboard.type(text)
        press(page, "Enter")
    sees(page, "#saved", "saved as 1.9")
    page.keyboard.type("1x\n")
    sees(page, "#alert", "not a finite number")
    page.get_by_label("The value").fill("18")
    page.keyboard.press("Enter")
    sees(page, "#doubtful", "18 lies far outside")
    page.click("#insist")
    sees(page, "#saved", "saved as 18")
    press(page, "u", "undo")
    sees(page, "#answers", "5")
    page.click("#open-review")
    page.locator("#review li input").first.fill("1,55")
    page.keyboard.press("Enter")
    sees(page, "#review li:first-child", "saved as 1.55")
