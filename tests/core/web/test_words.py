"""What the page and the report say, an analyst can act on."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from core.web.pages import READY, fits, press, sees, shown
from helpers import flowers, write_csv

pytestmark = pytest.mark.slow


def test_an_audit_claims_only_what_it_has_checked(serve, tmp_path, open_page, width, cli):
    table = flowers()
    path = write_csv(tmp_path / "f.csv", table.assign(label=table["label"].where(table.index % 5 == 0, "")))
    page = open_page(serve(path, *READY, "--label-column", "label"), width=width)
    page.locator("#side-audit:visible, #start-audit:visible").click()
    sees(page, "#bound", "has checked no row yet")
    assert "at most" not in page.inner_text("main")
    page.click("#side-audit")
    sees(page, "#offer", "before it had checked a row, so it guarantees nothing")
    assert "complete" not in page.inner_text("main")
    page.click("#start-audit")
    sees(page, "#mode", "Audit")
    for _ in range(3):
        press(page, str(1 + (shown(page) - 2) // 50))
    page.click("#side-audit")
    sees(page, "#offer", "The audit was ended early, after 3 rows. Guaranteed: at most")
    sees(page, "#start-audit", "Check 117 more")
    fits(page)
    assert page.locator("#answers-of").evaluate("each => getComputedStyle(each).overflowWrap") == "normal"

    said = re.search(r"Errors left: +(.*)", cli("status", path).out)[1]
    sees(page, "#offer", said)
    cli("report", path, "--out", tmp_path / "report.html")
    assert said in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_a_slow_save_shows_and_a_lost_reply_is_not_called_a_lost_answer(serve, blank_file, open_page, width):
    server = serve(blank_file, *READY)
    page, held = open_page(server, width=width), []
    page.route("**/api/answer", lambda route: held.append(route))
    page.reload()  # a page that is already open can send a request before the route applies
    row = shown(page)
    page.keyboard.press("1")
    sees(page, "#saved", "Saving…")
    held[0].fetch()
    held[0].abort()
    sees(page, "#saved", f"Row {row} saved as setosa")
    expect(page.locator("#alert")).to_be_hidden()

    shown(page)
    page.keyboard.press("2")
    sees(page, "#saved", "Saving…")
    page.route("**/api/view", lambda route: route.abort())
    held[1].fetch()
    held[1].abort()
    sees(page, "#alert", "may not have been saved")
    page.unroute("**/api/view")
    sees(page, "#saved", "was saved after all")
    expect(page.locator("#alert")).to_be_hidden()
    assert server.post("view")["answers"] == 2


def test_the_report_on_old_labels_opens_with_what_changed(tmp_path, browser, cli, width):
    table = flowers()
    table["old"] = table.pop("label").mask(table.index.isin([5, 16]), "virginica")
    path = write_csv(tmp_path / "f.csv", table)
    said = cli("label", path, *READY, "--guess", "old", "--as", "Quality assurance", typed="1\nq\n").out
    cli("report", path, "--out", tmp_path / "report.html")
    with browser.new_page(viewport={"width": width, "height": 700}) as page:
        page.set_content(Path(tmp_path, "report.html").read_text(encoding="utf-8"))
        lead = page.locator("#result .lead").first
        expect(lead).to_have_text(re.search(r"\d+ of the 150 labels from “old” ha\w+ changed\.", said)[0])
        expect(lead).to_be_in_viewport()
        expect(page.locator(".people td:first-child")).to_have_text(["Quality assurance"])
        assert page.locator(".people td").first.bounding_box()["height"] < 40
        assert not re.search(r"[{}]|-0\.0%|\(s\)", page.inner_text("body"))
        fits(page)


def test_one_class_alone_gives_no_estimate_and_no_saving(tmp_path, blank_file, cli):
    cli("label", blank_file, *READY, typed="1\n" * 20)
    cli("report", blank_file, "--out", tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "cannot be estimated yet" in report
    assert "cannot be estimated yet" in cli("status", blank_file).out
    assert not re.search("saving of|expected to cost|unnamed", report)


def test_the_offer_to_stop_names_a_class_that_is_missed(serve, tmp_path, open_page):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 2)), columns=["x", "y"])
    table["label"] = pd.Series(np.where(table.index % 20, "common", "rare")).where(table.index < 200, "")
    path = write_csv(tmp_path / "f.csv", table)
    page = open_page(serve(path, "--label-column", "label", "--max-error-rate", 0.9))
    sees(page, "#offer", "% of “rare”")
    assert page.inner_text("#offer").count("probably missed") == 1
