import contextlib

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB

import suffice
from helpers import blobs, flowers, write_csv
from suffice.files.opening import open_job


def asked_rows(rows, truth, fail_after=None, **options):
    asked = []

    def oracle(row):
        if len(asked) == fail_after:
            raise TimeoutError
        asked.append(row)
        return truth[row]

    with contextlib.suppress(TimeoutError):
        suffice.label(rows, oracle, max_questions=60, **options)
    return asked


@pytest.mark.slow
@pytest.mark.parametrize("config", [None, "paper", "emoc", {"utility": "random"}])
def test_a_resumed_job_asks_what_an_unbroken_one_asks(tmp_path, config):
    rows, truth = blobs(120)
    job = tmp_path / "job"
    first = asked_rows(rows, truth, 33, config=config, job=job)
    assert first + asked_rows(rows, truth, job=job) == asked_rows(rows, truth, config=config)


def test_a_python_object_is_not_stored_and_must_be_passed_again(tmp_path):
    rows, truth = blobs(80)
    config = {"classifier": GaussianNB(), "utility": "lc"}
    asked_rows(rows, truth, 5, config=config, job=tmp_path / "job")
    with pytest.raises(suffice.InputError, match="GaussianNB"):
        asked_rows(rows, truth, job=tmp_path / "job")
    assert len(asked_rows(rows, truth, config=config, job=tmp_path / "job")) == 55


def test_a_skipped_row_stays_pending_after_a_restart(blank_file):
    with open_job(blank_file, None, {}, create=True) as job:
        top = job.ask().rows[0]
        job.skip(top)
    with open_job(blank_file, None, {}, create=False) as job:
        assert top not in job.ask(20).rows
        assert job.result().pending == [top]


def test_a_correction_and_an_undo_both_stay_in_the_history(blank_file):
    with open_job(blank_file, None, {}, create=True) as job:
        for row in range(10):
            job.tell(row, "wrong" if row == 2 else "right")
        job.undo()
        job.tell(2, "right")
        assert job.result().known.sum() == 9
        assert job.classes == ("right",)
        assert [(event.kind, event.value) for event in job.store.lines()[-2:]] == [("undo", 11), ("answer", "right")]


@pytest.mark.slow
def test_answers_stay_with_their_rows_when_the_file_grows_and_is_sorted(tmp_path):
    table = flowers()
    path = write_csv(tmp_path / "f.csv", table.iloc[::3].drop(columns="label"))
    with open_job(path, None, {}, create=True) as job:
        for row in range(30):
            job.tell(row, table["label"].iloc[3 * row])
    shuffled = table.sample(frac=1, random_state=0)
    write_csv(path, shuffled.drop(columns="label").iloc[:, ::-1], sep=";", decimal=",")
    with open_job(path, None, {}, create=False) as job:
        result = job.result()
    assert sorted(shuffled.index[result.known]) == list(range(0, 90, 3))
    np.testing.assert_array_equal(result.labels[result.known], shuffled["label"][result.known])


@pytest.mark.slow
@pytest.mark.parametrize("change", ["nothing", "an answer", "the costs", "a label in the file"])
def test_the_saved_plan_serves_only_while_nothing_has_changed(cli, blank_file, change):
    first = cli("label", blank_file, "--label-cost", 1, "--error-cost", 5, typed="a\nb\na\nq\n").out
    if change == "a label in the file":
        write_csv(blank_file, flowers().assign(label=["b"] + [""] * 149))
    with open_job(blank_file, None, {"error_cost": 9} if change == "the costs" else {}, create=False) as job:
        if change == "an answer":
            job.tell(0, "b")
        assert (job.saved_advice() is not None) == (change == "nothing")
    if change == "nothing":
        again = cli("label", blank_file, typed="b\nq\n").out
        assert first.split("--- Row")[-1].split("known")[0] in again
        assert "4 answers are saved" in again
