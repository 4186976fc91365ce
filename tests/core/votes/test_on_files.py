"""Guesses and votes from the command line."""

import contextlib
import json
import sqlite3

import pandas as pd
import pytest

import suffice
from helpers import Server, flowers, write_csv

pytestmark = pytest.mark.slow

TRUTH = flowers().set_index("serial")["label"]
WRONG = [5, 20, 60, 90, 110]
CLASSES = ("--classes", "setosa,versicolor,virginica")


@pytest.fixture
def old_file(tmp_path):
    old = TRUTH.mask(TRUTH.index.isin(WRONG), TRUTH.map({"setosa": "virginica"}).fillna("setosa"))
    table = flowers().drop(columns="label").assign(old=old.to_numpy(), sure="85%")
    return write_csv(tmp_path / "old.csv", table)


def status(cli, path):
    return json.loads(cli("status", path, "--json").out)


def fill(path, **columns):
    sheet = pd.read_csv(path)
    return write_csv(path, sheet.assign(**{"suffice_label": TRUTH[sheet["serial"]].to_numpy(), **columns}))


def test_review_finds_the_wrong_old_labels_and_the_export_has_them_mended(cli, old_file, tmp_path):
    sheet = tmp_path / "review.csv"
    assert cli("review", old_file, "--guess", "old", "--guess-confidence", "sure", "-n", 8, "--out", sheet).code == 0
    found = pd.read_csv(sheet).set_index("serial")
    assert (len(found), found["suffice_label"].isna().all()) == (8, True)
    assert set(WRONG) <= set(found.index)
    assert found.loc[[5, 20], "suffice_suggestion"].tolist() == ["setosa", "setosa"]
    with contextlib.closing(sqlite3.connect(f"{old_file}.suffice")) as connection:
        assert connection.execute("PRAGMA user_version").fetchone() == (3,)
    assert "8 new answers" in cli("answer", old_file, fill(sheet)).out
    cli("export", old_file, "--out", tmp_path / "out.csv")
    assert (pd.read_csv(tmp_path / "out.csv")["suffice_label"] != TRUTH.to_numpy()).sum() <= 2
    in_python = suffice.Loop(pd.read_csv(old_file), job=f"{old_file}.suffice").result()
    assert in_python.labellers["answers"].to_dict() == {"unnamed": 8, "old": 150}


def test_nobody_sees_a_guess_before_answering(cli, old_file, tmp_path):
    shown = cli("label", old_file, "--guess", "old", "--guess-confidence", "sure", typed="q\n").out
    assert "petal width" in shown
    assert "85%" not in shown
    cli("next", old_file, "--out", tmp_path / "sheet.csv")
    assert not {"old", "sure"} & set(pd.read_csv(tmp_path / "sheet.csv"))


def test_answers_that_followed_a_suggestion_do_not_count_for_an_audit(cli, old_file, tmp_path):
    cli("label", old_file, "--guess", "old", typed="q\n")
    cli("audit", old_file, "-n", 40, typed="q\n")
    cli("review", old_file, "-n", 100, "--out", tmp_path / "review.csv")
    cli("answer", old_file, fill(tmp_path / "review.csv"))
    cli("next", old_file, "-n", 40, "--out", tmp_path / "rest.csv")
    cli("answer", old_file, fill(tmp_path / "rest.csv"))
    found = status(cli, old_file)
    assert found["error_bound"] > 0.5 * (150 - found["known"])


def test_sheets_of_several_people_are_votes_and_a_trusted_answer_settles_a_dispute(cli, blank_file, tmp_path):
    sheet, review = tmp_path / "sheet.csv", tmp_path / "review.csv"
    cli("next", blank_file, "-n", 12, "--out", sheet, "--fallible", "--trust", "Expert", *CLASSES)
    assert "12 new answers" in cli("answer", blank_file, fill(sheet), "--as", "first").out
    other = pd.read_csv(sheet).assign(suffice_by="second")
    other.loc[0, "suffice_label"] = "setosa" if other.loc[0, "suffice_label"] != "setosa" else "virginica"
    write_csv(tmp_path / "other.csv", other)
    assert "is signed 'second'" in cli("answer", blank_file, tmp_path / "other.csv", "--as", "first").err
    assert "12 new answers, 0 corrected" in cli("answer", blank_file, tmp_path / "other.csv").out
    assert "0 new answers" in cli("answer", blank_file, tmp_path / "other.csv").out
    assert [status(cli, blank_file)[key] for key in ("known", "questions")] == [0, 24]
    assert cli("next", blank_file, "-n", 150, "--out", sheet, "--as", "FIRST").code == 0
    assert len(pd.read_csv(sheet)) == 138
    assert "needs a trusted labeller" in cli("audit", blank_file, "--as", "first").err

    assert "1 disputed" in cli("review", blank_file, "-n", 0, "--out", review).out
    assert pd.read_csv(review)["suffice_votes"][0].startswith("first: ")
    cli("answer", blank_file, fill(review), "--as", "expert")
    cli("export", blank_file, "--out", tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")["suffice_source"].value_counts()[["given", "votes"]].tolist() == [1, 11]
    assert list(status(cli, blank_file)["labellers"]) == ["Expert", "first", "second"]


def test_each_annotator_in_label_studio_votes(cli, blank_file, tmp_path):
    cli("next", blank_file, "-n", 2, "--out", tmp_path / "tasks.json", "--fallible", *CLASSES)
    tasks = json.loads((tmp_path / "tasks.json").read_text(encoding="utf-8"))
    for task in tasks:
        task["annotations"] = [
            {"completed_by": by, "result": [{"type": "choices", "value": {"choices": [label]}}]}
            for by, label in ((3, "setosa"), ({"id": 4}, "virginica"))
        ]
    (tmp_path / "done.json").write_text(json.dumps(tasks), encoding="utf-8")
    assert "4 new answers" in cli("answer", blank_file, tmp_path / "done.json").out
    assert list(status(cli, blank_file)["labellers"]) == ["annotator 3", "annotator 4"]


def test_the_terminal_and_the_page_vote_under_a_name(cli, blank_file):
    cli("label", blank_file, "--fallible", "--as", "first", *CLASSES, typed="setosa\nvirginica\nq\n")
    server = Server(blank_file, "--as", "second")
    try:
        row = server.view_with_row()["row"]["id"]
        server.post("answer", row=row, label="setosa")
        assert server.view_with_row()["row"]["id"] != row
        assert [entry["by"] for entry in server.post("history")["entries"]] == ["second", "first", "first"]
    finally:
        server.kill()
    assert {name: line["answers"] for name, line in status(cli, blank_file)["labellers"].items()} == {
        "first": 2,
        "second": 1,
    }


def test_simulate_takes_guesses_and_a_limit_on_the_cost(cli, old_file):
    write_csv(old_file, pd.read_csv(old_file).assign(truth=TRUTH.to_numpy()))
    command = "simulate", old_file, "--truth", "truth", "--label-cost", 2, "--max-cost", 21, "--json"
    bill = json.loads(cli(*command, "--guess", "old").out)
    assert (bill["spent"], bill["stop_reason"], list(bill["guess_error_rates"])) == (20, "budget", ["old"])
    assert "cannot hold both" in cli(*command, "--guess", "truth").err
    assert "between 0 and 1" in cli(*command, "--guess", "old", "--guess-confidence", "serial").err
    assert "needs a trusted labeller" in cli("label", old_file, "--fallible", "--max-error-rate", "5%").err


def test_the_export_and_the_report_count_the_changed_labels(cli, old_file, tmp_path):
    cli("review", old_file, "--guess", "old", "-n", 8, "--out", tmp_path / "review.csv")
    cli("answer", old_file, fill(tmp_path / "review.csv"))
    said, mended = cli("export", old_file, "--out", tmp_path / "out.csv").out, pd.read_csv(tmp_path / "out.csv")
    assert (changed := (mended["old"] != mended["suffice_label"]).sum()) >= len(WRONG)
    assert f"{changed} of the 150 labels from “old” have changed" in said
    cli("report", old_file, "--out", tmp_path / "report.html")
    assert f"{changed} of the 150 labels from “old” have changed" in (tmp_path / "report.html").read_text(
        encoding="utf-8"
    )


def test_a_sheet_shows_nothing_of_an_export_that_serves_as_guesses(cli, tmp_path):
    table = flowers().assign(suffice_label=2.0, suffice_low=1.9, suffice_high=2.1, suffice_confidence=0.9)
    flags = "--guess", "suffice_label", "--tolerance", "5%", "--out", tmp_path / "sheet.csv"
    assert cli("next", write_csv(tmp_path / "f.csv", table), *flags).code == 0
    assert set(pd.read_csv(tmp_path / "sheet.csv").filter(like="suffice").dropna(axis=1)) == {"suffice_row"}
