"""The dialog for the classes and the goals."""

import pytest
from playwright.sync_api import expect

from core.web.pages import QUICK, press, sees, shown
from helpers import flowers

pytestmark = pytest.mark.slow

COSTS = {"label_cost": 1.125, "error_cost": 20}
BY_COSTS, BY_RATE = "When another answer no longer pays", "When a check shows"


@pytest.fixture(scope="module")
def shared(serve_shared):
    return serve_shared(flowers().assign(label=["given", *[""] * 149]), *QUICK)


@pytest.fixture
def server(shared):
    shared.post("settings", classes=["a", "b", "given"], max_error_rate=None, **COSTS)
    return shared


def opened(page):
    shown(page)
    page.get_by_role("button", name="Settings").click()
    return page


def save(page):
    page.locator("#settings .primary").click()
    expect(page.locator("#settings")).to_be_hidden()


def goals(server):
    return {key: value for key, value in server.post("view")["settings"].items() if value is not None}


def test_a_class_with_answers_is_neither_renamed_nor_removed(server, open_page):
    page = open_page(server)
    shown(page)
    press(page, "1")
    lines = opened(page).get_by_label("What are the classes?")
    for text, kept in (("apple\nb\ngiven", "a"), ("a\nb", "given"), ("A\nb\ngiven", "a")):
        lines.fill(text)
        page.locator("#settings .primary").click()
        sees(page, "#settings .problem", f"cannot be removed. Keep “{kept}”")
    lines.fill("a\n banana \ngiven\n")
    save(page)
    expect(page.locator("#classes button")).to_have_text(["1a", "2banana", "3given"])


def test_each_goal_stays_until_it_is_dropped(server, open_page):
    page = opened(open_page(server))
    page.get_by_label(BY_RATE).check()
    save(page)
    assert goals(server) == {**COSTS, "max_error_rate": 0.05}
    save(opened(page))
    assert goals(server) == {**COSTS, "max_error_rate": 0.05}
    opened(page).get_by_label("One wrong label costs").fill("30")
    save(page)
    assert goals(server) == {**COSTS, "error_cost": 30, "max_error_rate": 0.05}
    opened(page).get_by_label(BY_RATE).uncheck()
    save(page)
    assert goals(server) == {**COSTS, "error_cost": 30}
    opened(page).get_by_label(BY_COSTS).uncheck()
    page.locator("#settings .primary").click()
    sees(page, "#settings .problem", "Tick at least one")


def test_a_new_job_that_chooses_an_error_rate_gets_no_costs(server, open_page):
    server.post("settings", label_cost=None, error_cost=None)
    page = open_page(server)
    expect(page.get_by_label("One answer costs")).to_be_visible()
    page.get_by_label(BY_RATE).check()
    save(page)
    assert goals(server) == {"max_error_rate": 0.05}
