"""Several people on one job, and a server that goes quiet."""

import sqlite3
import time

import pytest
from playwright.sync_api import expect

from core.web.pages import READY, press, sees, shown
from helpers import flowers, wait_for, write_csv
from suffice.base.errors import ConflictError, InputError
from suffice.files.opening import open_job
from suffice.job.job import Advice, Reply
from suffice.team.client import Client
from suffice.team.invitations import Colleagues
from suffice.web.labeller_actions import LabellerActions, Tab
from suffice.web.rows import history_page

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def server(serve_shared):
    return serve_shared(flowers().assign(label=""), *READY)


@pytest.fixture
def actions(blank_file):
    with open_job(blank_file, None, {"config": "paper", "classes": ["a", "b"]}, create=True) as job:
        actions = LabellerActions(job, Colleagues(job.path))
        wait_for(lambda: actions.view(Tab("one"))["row"])
        yield actions
        actions.fitter.close()


@pytest.fixture
def other(actions, blank_file):
    """The same job, as another process has it."""
    with open_job(blank_file, None, {}, create=False) as job:
        yield job


def position(actions, tab):
    return actions.view(Tab(tab))["row"]["number"] - 2


def test_the_second_tab_on_a_row_is_told_and_the_first_answer_stays(serve, open_page, tmp_path):
    server = serve(write_csv(tmp_path / "f.csv", flowers().assign(label="").iloc[::150]), *READY)
    row = shown(first := open_page(server))
    hasty, idle = open_page(server), open_page(server)
    sees(hasty, "#row-title", "Others have the last rows")
    for page in (hasty, idle):
        page.click("#take-over")
        assert shown(page) == row
    hasty.route("**/api/view", lambda route: route.abort())
    press(first, "1")
    hasty.keyboard.press("2")
    sees(hasty, "#alert", f"Your answer was not saved. Row {row} was answered “setosa” in another tab")
    hasty.unroute("**/api/view")
    sees(hasty, "#offer-title", "Every row has an answer")
    sees(hasty, "#alert", "Your answer was not saved")

    sees(idle, "#alert", f"Row {row} was answered “setosa”")
    assert shown(idle) == row
    idle.get_by_role("button", name="Next row").click()
    expect(idle.locator("#alert")).to_be_hidden()
    assert [entry["label"] for entry in server.post("history")["entries"]] == ["setosa"]


def test_the_history_changes_anyones_answer_unless_it_changed_meanwhile(server, open_page):
    first, second = open_page(server), open_page(server)
    row = shown(first)
    press(first, "1")
    for page in (first, second):
        shown(page)
        page.keyboard.press("h")
        page.get_by_role("button", name=f"Change row {row}", exact=True).click()
        sees(page, "#mode", "Changing")
    press(second, "2")
    sees(second, "#saved", f"Row {row} saved as versicolor")
    first.keyboard.press("3")
    sees(first, "#alert", f"Row {row} was answered “versicolor”")
    expect(first.locator("#mode")).to_be_hidden()


def test_an_answer_from_another_process_is_kept(actions, other):
    row_id = actions.view(Tab("one"))["row"]["id"]
    other.tell(row := position(actions, "one"), "a")
    other.skip(row)
    for label in ("b", None):
        with pytest.raises(ConflictError, match="“a” by a program"):
            actions.answer(Tab("one"), row_id, label)
    assert [
        entry["label"]
        for entry in history_page(actions.job, "", sees_all=True)["entries"]
        if entry["state"] == "current"
    ] == ["a"]


def test_nobody_can_write_between_the_check_and_the_answer(actions, blank_file, monkeypatch):
    append, rival = actions.job.store.append, sqlite3.connect(f"{blank_file}.suffice", timeout=0)

    def append_after_a_rival(*arguments):
        with pytest.raises(sqlite3.OperationalError, match="locked"):
            rival.execute("BEGIN IMMEDIATE")
        return append(*arguments)

    monkeypatch.setattr(actions.job.store, "append", append_after_a_rival)
    assert actions.answer(Tab("one"), actions.view(Tab("one"))["row"]["id"], "a")["answers"] == 1
    rival.close()


def test_a_hold_lasts_while_its_tab_shows_the_row(actions, other, monkeypatch):
    row, start = position(actions, "one"), time.time()
    abandoned = position(actions, "closed")
    assert other.holds.held() == {row, abandoned}
    for minutes in (10, 20, 30):
        monkeypatch.setattr(time, "time", lambda minutes=minutes: start + 60 * minutes)
        assert row in other.holds.held()
        actions.view(Tab("one"))
    assert other.holds.held() == {row}


def test_a_row_that_someone_holds_is_not_given_out_while_fresh_advice_is_on_its_way(other):
    advice = Advice(other.last_event, [1, 2])
    first, second, third = (Client(other, f"page {name}", name) for name in ("first", "second", "third"))
    assert (first.row(advice), second.row(advice)) == (1, 2)
    first.answer(Reply(1, "a"))
    assert third.row(advice) is None
    assert third.row(Advice(other.last_event, [2])) == 2


def test_colleagues_share_their_advice_except_for_their_own_skips(other):
    other.skip(row := dict(other.advice(["first"]))["first"].rows[0], by="second")
    advice = dict(other.advice(["first", "second", "third"]))
    assert [row in each.rows for each in advice.values()] == [True, False, True]


def test_the_first_advice_has_rows_for_everyone_who_is_invited(other):
    team = Colleagues(other.path)
    team.invitations.add("first")
    alone, actions = dict(other.advice([""]))[""], LabellerActions(other, team)
    wait_for(lambda: len(actions.fitter.advice("").rows) == 2 * len(alone.rows))
    actions.fitter.close()


def test_a_tab_leaves_a_sheets_hold_alone(actions, other, monkeypatch):
    row, start = position(actions, "one"), time.time()
    other.holds.hold_rows("sheet", [row], 24 * 3600)
    monkeypatch.setattr(time, "time", lambda: start + 600)
    actions.view(Tab("one"))
    monkeypatch.setattr(time, "time", lambda: start + 3600)
    assert other.holds.held() == {row}


def test_u_undoes_only_the_tabs_own_steps_also_after_a_reload(server, open_page):
    first, second = open_page(server), open_page(server)
    mine, theirs = shown(first), shown(second)
    press(first, "1")
    second.keyboard.press("u")
    sees(second, "#alert", "Nothing was undone. A tab can undo only its own steps")
    press(second, "2")
    first.reload()
    shown(first)
    press(first, "u", "undo")
    assert shown(first) == mine
    newest = [(entry["number"], entry["state"]) for entry in server.post("history")["entries"][:2]]
    assert newest == [(theirs, "current"), (mine, "undone")]


def test_the_server_refuses_to_undo_anothers_step(actions, other):
    actions.answer(Tab("one"), actions.view(Tab("one"))["row"]["id"], "a")
    other.tell(position(actions, "one"), "b")
    for tab, event in (("one", other.last_event), ("two", None)):
        with pytest.raises(InputError, match="only its own"):
            actions.undo(Tab(tab), event)
    assert actions.view(Tab("one"))["answers"] == 2


@pytest.mark.parametrize(
    "fail",
    [lambda route: route.abort(), lambda route: route.fulfill(status=500), lambda route: route.fulfill(body="{")],
    ids=["no reply", "an error", "half a reply"],
)
def test_a_failed_refresh_is_told_and_tried_again(server, open_page, fail):
    page = open_page(server)
    shown(page)
    page.route("**/api/view", fail)
    sees(page, "#alert", "keeps trying")
    answers = server.post("answer", row=server.view_with_row()["row"]["id"], label="setosa")["answers"]
    page.unroute("**/api/view")
    expect(page.locator("#alert")).to_be_hidden()
    expect(page.locator("#answers")).to_have_text(str(answers))


def test_the_page_recovers_from_a_failed_start_and_a_failed_answer(server, open_page):
    page = open_page(server)
    page.route("**/api/*", lambda route: route.abort())
    page.reload()
    sees(page, "#alert", "keeps trying")
    page.unroute("**/api/*")
    row = shown(page)
    page.route("**/api/*", lambda route: route.abort())
    page.keyboard.press("1")
    sees(page, "#alert", "Your answer may not have been saved")
    page.unroute("**/api/*")
    sees(page, "#alert", "Your answer was not saved. The server is back")
    assert shown(page) == row
