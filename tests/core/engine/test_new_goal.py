"""A goal that the core has never heard of."""

import json
from typing import ClassVar

import attrs
import numpy as np
import pytest

import suffice
from helpers import blobs
from suffice.base.options import Flag, FormField, goal_setting
from suffice.engine import goals
from suffice.files.opening import open_job
from suffice.team.invitations import Colleagues
from suffice.web.labeller_actions import LabellerActions, Tab
from suffice.web.owner_actions import OwnerActions

ROWS, TRUTH = blobs(200, spread=0.6)


@attrs.frozen
class EveryClass(goals.Goal):
    least: int
    preset: ClassVar = "paper"
    settings: ClassVar = {
        "per_class": goal_setting(
            "count",
            "answers for each class",
            Flag("goals", "N", "ask until every class has N answers"),
            FormField("by_classes", "When every class has enough answers", "Answers for each class", "3"),
        )
    }

    @classmethod
    def of(cls, options, setup):
        return None if options.get("per_class") is None else cls(options.get("per_class"))

    def advise(self, moment):
        return suffice.Verdict(np.bincount(moment.state.answers, minlength=3).min() >= self.least, "every class")


@pytest.fixture(autouse=True)
def _with_the_goal(monkeypatch):
    monkeypatch.setattr(goals, "KINDS", [EveryClass, *goals.KINDS])


def test_it_is_a_keyword_and_brings_its_preset():
    result = suffice.label(ROWS, TRUTH.__getitem__, classes=range(3), per_class=4)
    assert result.stop_reason == "every class"
    assert np.bincount(result.labels[result.known]).min() == 4
    as_paper = suffice.label(ROWS, TRUTH.__getitem__, classes=range(3), config="paper", max_questions=result.questions)
    assert result.known.tolist() == as_paper.known.tolist()


@pytest.mark.slow
def test_its_setting_reaches_the_flags_the_job_file_the_page_and_the_report(cli, blank_file, tmp_path):
    assert cli("label", blank_file, "--classes", "a,b,c", "--per-class", 1, typed="a\nb\nc\nq\n").code == 0
    assert json.loads(cli("status", blank_file, "--json").out)["stop"]
    with open_job(blank_file, None, {}, create=False) as job:
        actions = LabellerActions(job, Colleagues(job.path))
        view = actions.view(Tab("one"))
        fields = {goal["name"]: [each["name"] for each in goal["questions"]] for goal in view["goals"]}
        assert fields["by_classes"] == ["per_class"]
        assert view["settings"]["per_class"] == 1
        OwnerActions(actions).configure(Tab("one"), {"per_class": 2}, None)
        actions.fitter.close()
    status = json.loads(cli("status", blank_file, "--json").out)
    assert (status["reason"], status["stop"]) == ("every class", False)
    cli("report", blank_file, "--out", tmp_path / "report.html")
    assert "answers for each class" in (tmp_path / "report.html").read_text("utf-8").lower()
