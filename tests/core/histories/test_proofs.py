"""A guarantee is true of the labels that are exported, and an audit waits for nobody."""

import time
from pathlib import Path

import numpy as np
import pytest

import suffice
from core.histories.idle import answers_needed
from helpers import blobs
from suffice.files.opening import open_job

pytestmark = pytest.mark.slow


def audited(pile, truth, n=60, by=None):
    loop = suffice.Loop(pile.table, job=pile.job)
    for row in range(9):
        loop.tell(row, truth[row], by=by)
    for row in loop.audit(n).rows:
        loop.tell(row, truth[row], by=by)
    assert loop.result().error_bound is not None
    return loop


def test_the_undo_of_a_merge_ends_a_proof_that_was_made_during_it(pile):
    pile.start()
    pile.run("classes", "--rename", "dog=cat")
    loop = audited(pile, np.where(pile.truth == "dog", "cat", pile.truth))
    pile.run("classes", "--undo")
    assert (loop.result().error_bound, pile.status()["error_bound"]) == (None, None)
    assert "merge of two classes" in loop.result().notes[-1]
    loop.tell(loop.audit(20).rows[0], "cat")
    assert "given while two classes were merged" in pile.run("status").out


def test_a_rename_or_a_merge_that_was_never_used_leaves_a_proof_alone(pile):
    pile.start()
    bound = audited(pile, pile.truth).result().error_bound
    for flags in (["--rename", "dog=hound"], ["--rename", "hound=cat"], ["--undo"], ["--undo"]):
        pile.run("classes", *flags)
        assert pile.status()["error_bound"] == bound


def test_a_merge_does_not_erase_the_errors_that_an_audit_found(pile):
    pile.start()
    loop = audited(pile, np.where((pile.truth == "dog") & (np.arange(150) > 100), "cat", pile.truth))
    bound = loop.result().error_bound
    pile.run("classes", "--rename", "dog=cat")
    assert loop.result().error_bound == bound > 10


def test_a_proof_ends_with_the_trust_in_whoever_answered_it(pile):
    pile.start()
    loop = audited(pile, pile.truth, by="clerk")
    pile.run("label", "--fallible", "--trust", "clerk", "--trust", "boss")
    assert loop.result().error_bound is not None
    suffice.Loop(pile.table, job=pile.job, labellers=[suffice.Labeller("clerk", trusted=False)])
    assert loop.result().error_bound is None


def test_a_tolerance_is_parsed_once_and_a_new_one_ends_the_proof(pile):
    pile.run("label", "--tolerance", "1.125", "--config", "emoc")
    bound = audited(pile, 10 * pile.table["y"] + 5 * np.sin(np.arange(150))).result().error_bound
    pile.table.to_csv(pile.path, index=False, sep=";", decimal=",")
    assert pile.status()["error_bound"] == bound > 30
    assert suffice.Loop(pile.table, job=pile.job, tolerance=50).result().error_bound is None
    pile.run("label", "--tolerance", "50")
    assert pile.status()["error_bound"] is None


@pytest.fixture
def guessed(pile):
    """A third of the column is wrong, and five cells are empty."""
    labels = np.where(np.arange(150) % 9 < 3, np.roll(pile.truth, 1), pile.truth)
    pile.table.assign(label=np.where(np.arange(150) < 145, labels, "")).to_csv(pile.path, index=False)
    return pile


def test_a_column_that_was_found_by_itself_is_never_vouched_for(guessed):
    assert "count as guesses" in guessed.start("--max-error-rate", "5%").err
    assert (guessed.status()["known"], guessed.status()["error_bound"], guessed.status()["stop"]) == (0, 150, False)


def test_an_audit_checks_such_a_column_too(guessed):
    guessed.start()
    assert guessed.status()["known"] == 145
    guessed.run("audit")
    assert (guessed.status()["known"], guessed.status()["error_bound"]) == (0, 150)


def test_a_bound_says_how_many_labels_it_leaves_out(guessed):
    guessed.start("--max-error-rate", "5%", "--label-column", "label")
    said = [guessed.run(*each).out for each in (["status"], ["export", "--out", "e.csv"])]
    guessed.run("report", "--out", "r.html")
    report = Path("r.html").read_text(encoding="utf-8")
    for text in (*said, report, guessed.status()["message"]):
        assert text.count("at most 5 wrong labels") == text.count("leaves out 145 labels that came with the data") > 0
    assert ("Came with the file" in report, "Given by a person" in report) == (True, False)


def test_the_advice_and_the_result_give_one_number_however_one_goes_on():
    rows, truth = blobs(400, spread=1.5)
    loop = suffice.Loop(rows, config="paper", max_error_rate=0.1)
    while not (step := loop.ask()).verdict.stop:
        loop.tell(step.rows[0], truth[step.rows[0]])
    for row in np.flatnonzero(~loop.result().known)[:40]:
        loop.tell(row, truth[row])
        assert f"at most {loop.result().error_bound} wrong" in loop.ask().verdict.message


def test_a_row_that_stays_out_counts_as_one_wrong_label():
    rows, truth = blobs(400, spread=0.3)
    bounds = []
    for way in ("answered", "left out", "skipped"):
        loop = suffice.Loop(rows, labels=[*truth[:9], *[None] * 391], config="paper")
        first, *others = loop.audit(120).rows
        for row in [first, *others][way != "answered" :]:
            loop.tell(row, truth[row])
        if way == "skipped":
            loop.skip(first)
        bounds.append(loop.result().error_bound)
    assert bounds[0] < bounds[1] == bounds[2] < 3 * bounds[0]


def test_a_skipped_row_of_an_audit_comes_back_once():
    rows, truth = blobs(200, spread=0.3)
    loop = suffice.Loop(rows, labels=[*truth[:9], *[None] * 191], config="paper")
    step = loop.audit(30)
    assert "skip counts as a wrong label" in step.verdict.message
    for place, row in enumerate(step.rows):
        loop.skip(row) if place < 2 else loop.tell(row, truth[row])
    assert loop.ask(5).rows == step.rows[:2]
    before = loop.result().error_bound
    loop.skip(step.rows[0])
    loop.tell(step.rows[1], truth[step.rows[1]])
    assert (loop.ask().verdict.reason, loop.result().error_bound < before) == ("none", True)


def test_an_idle_colleague_costs_a_team_next_to_nothing(pile):
    needed = [answers_needed(pile.table, pile.truth, Path(name), 0, name == "idle", 0.1) for name in ("busy", "idle")]
    assert needed[1] <= 1.15 * needed[0] < 110


def test_sheets_of_an_audit_share_a_row_only_when_nothing_else_is_left(pile, monkeypatch):
    pile.start()
    pile.run("label", typed="cat\ndog\n")
    pile.run("audit", "-n", 40)
    first, now = set(pile.sheet("a.csv", 20, "--as", "one")["suffice_row"]), time.time()
    monkeypatch.setattr(time, "time", lambda: now + 3600)
    assert not first & set(pile.sheet("b.csv", 20, "--as", "two")["suffice_row"])
    pile.run("answer", "b.csv")
    assert first == set(pile.sheet("c.csv", 20, "--as", "two")["suffice_row"])


def test_a_process_with_an_old_version_of_the_file_starts_no_audit_over_a_newer_one(pile):
    pile.start()
    pile.run("label", typed="cat\ndog\n")
    with open_job(pile.path, None, {}, create=False) as old:
        pile.table.assign(y=pile.table["y"].mask(pile.table.index == 7, 9)).to_csv(pile.path, index=False)
        pile.run("audit", "-n", 10)
        with pytest.raises(suffice.InputError, match="has changed since it was read"):
            old.audit(10)
    assert pile.status()["error_bound"] is not None
