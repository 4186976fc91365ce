"""A second person is asked about a share of the rows."""

import collections

import pytest

from helpers import flowers
from suffice.files.opening import open_job

SETTINGS = {"fallible": True, "label_cost": 1.0, "error_cost": 1.5, "config": "paper"}


@pytest.mark.slow
@pytest.mark.parametrize("share", [0.0, 0.3, 1.0])
def test_the_share_is_reached_before_the_advice_is_to_stop(blank_file, share):
    truth, answers = flowers()["label"], collections.defaultdict(list)
    with open_job(blank_file, None, SETTINGS | {"second_opinions": share}, create=True) as job:
        for row in range(0, 150, 5):
            job.tell(row, truth[row], "one")
            answers[row].append("one")
        assert "second opinion" not in job.ask(by="one").verdict.message
        while "second opinion" in (step := job.ask(by="two")).verdict.message:
            assert not step.verdict.stop
            job.tell(step.rows[0], truth[step.rows[0]], "two")
            answers[step.rows[0]].append("two")
    assert (len(answers), list(answers.values()).count(["one", "two"])) == (30, round(30 * share))


def test_it_needs_votes(blank_file, cli):
    assert "Add --fallible" in cli("label", blank_file, "--second-opinions", "20%").err
