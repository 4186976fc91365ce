"""Several people on one job, and a server that goes quiet."""

import sqlite3
import time

import pytest
from playwright.sync_api import expect

from core.web.pages import READY, press, sees, shown
from helpers import flowers, wait_for, write_csv
from suffice.api.job import Advice, Reply
from suffice.base.errors import ConflictError, InputError
from suffice.files.opening import open_job
from suffice.files.seat import Seat
from suffice.files.team import Team
from suffice.web.desk import Desk, Tab
from suffice.web.rows import history_page


@pytest.fixture(scope="module")
def server(serve_shared):
    return serve_shared(flowers().assign(label=""), *READY)


@pytest.fixture
def desk(blank_file):
    with open_job(blank_file, None, {"config": "paper", "classes": ["a", "b"]}, create=True) as job:
        desk = Desk(job, Team(job.path))
        wait_for(lambda: desk.view(Tab("one"))["row"])
        yield desk
        desk.planner.close()


@pytest.fixture
def other(desk, blank_file):
    """The same job, as another process has it."""
    with open_job(blank_file, None, {}, create=False) as job:
        yield job


def position(desk, tab):
    return desk.view(Tab(tab))["row"]["number"] - 2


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


def test_an_answer_from_another_process_is_kept(desk, other):
    row_id = desk.view(Tab("one"))["row"]["id"]
    other.tell(row := position(desk, "one"), "a")
    other.skip(row)
    for label in ("b", None):
        with pytest.raises(ConflictError, match="“a” by a program"):
            desk.answer(Tab("one"), row_id, label)
    assert [
        entry["label"] for entry in history_page(desk.job, "", sees_all=True)["entries"] if entry["state"] == "current"
    ] == ["a"]


def test_nobody_can_write_between_the_check_and_the_answer(desk, blank_file, monkeypatch):
    append, rival = desk.job.store.append, sqlite3.connect(f"{blank_file}.suffice", timeout=0)

    def append_after_a_rival(*arguments):
        with pytest.raises(sqlite3.OperationalError, match="locked"):
            rival.execute("BEGIN IMMEDIATE")
        return append(*arguments)

    monkeypatch.setattr(desk.job.store, "append", append_after_a_rival)
    assert desk.answer(Tab("one"), desk.view(Tab("one"))["row"]["id"], "a")["answers"] == 1
    rival.close()


def test_a_hold_lasts_while_its_tab_shows_the_row(desk, other, monkeypatch):
    row, start = position(desk, "one"), time.time()
    abandoned = position(desk, "closed")
    assert other.held() == {row, abandoned}
    for minutes in (10, 20, 30):
        monkeypatch.setattr(time, "time", lambda minutes=minutes: start + 60 * minutes)
        assert row in other.held()
        desk.view(Tab("one"))
    assert other.held() == {row}


def test_a_row_that_someone_holds_is_not_given_out_while_fresh_advice_is_on_its_way(other):
    advice = Advice(other.last_event, [1, 2])
    first, second, third = (Seat(other, f"page {name}", name) for name in ("first", "second", "third"))
    assert (first.row(advice), second.row(advice)) == (1, 2)
    first.answer(Reply(1, "a"))
    assert third.row(advice) is None
    assert third.row(Advice(other.last_event, [2])) == 2


def test_colleagues_share_their_advice_except_for_their_own_skips(other):
    other.skip(row := dict(other.advice(["first"]))["first"].rows[0], by="second")
    advice = dict(other.advice(["first", "second", "third"]))
    assert [row in each.rows for each in advice.values()] == [True, False, True]


def test_the_first_advice_has_rows_for_everyone_who_is_invited(other):
    team = Team(other.path)
    team.invitations.add("first")
    alone, desk = dict(other.advice([""]))[""], Desk(other, team)
    wait_for(lambda: len(desk.planner.advice("").rows) == 2 * len(alone.rows))
    desk.planner.close()


def test_a_tab_leaves_a_sheets_hold_alone(desk, other, monkeypatch):
    row, start = position(desk, "one"), time.time()
    other.hold("sheet", [row], 24 * 3600)
    monkeypatch.setattr(time, "time", lambda: start + 600)
    desk.view(Tab("one"))
    monkeypatch.setattr(time, "time", lambda: start + 3600)
    assert other.held() == {row}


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


def test_the_server_refuses_to_undo_anothers_step(desk, other):
    desk.answer(Tab("one"), desk.view(Tab("one"))["row"]["id"], "a")
    other.tell(position(desk, "one"), "b")
    for tab, event in (("one", other.last_event), ("two", None)):
        with pytest.raises(InputError, match="only its own"):
            desk.undo(Tab(tab), event)
    assert desk.view(Tab("one"))["answers"] == 2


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
