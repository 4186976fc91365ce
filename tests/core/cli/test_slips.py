"""A slipped decimal point is queried."""

import numpy as np
import pandas as pd
import pytest

from helpers import write_csv
from suffice.base.labels import DoubtfulLabel
from suffice.base.options import Options
from suffice.files.opening import open_job
from suffice.job.assembly import assemble
from suffice.job.job import Job, Reply
from suffice.team.invitations import Colleagues
from suffice.web.labeller_actions import LabellerActions, Tab

SIZES = np.random.default_rng(0).uniform(0, 3, 80).round(3)
SIZES[[70, 71]] = 0.2, 2.8
TRUTH = (3 * 10 ** (SIZES / 2)).round(1)  # from 3 to 95, so a slip may lie among the other rows' values
SMALL, LARGE = 70, 71
SETTINGS = {"tolerance": 4, "config": {"classifier": "kriging"}}


def answered(n, **factors):
    job = Job(assemble(SIZES[:, None], Options.among(SETTINGS)))
    for row in range(n):
        job.tell(row, TRUTH[row] * factors.get(f"row_{row}", 1))
    return job


def queried(job, row, value):
    try:
        job.query(row, value)
    except DoubtfulLabel as doubt:
        return str(doubt)
    return ""


@pytest.mark.slow
@pytest.mark.parametrize("wild", [1, 10, 1e6])
def test_a_value_is_judged_by_its_own_row_whatever_was_saved_before(wild):
    job = answered(40, row_7=wild)
    assert "it may be 3.8." in queried(job, SMALL, 38)
    assert "it may be 75.4." in queried(job, LARGE, 7.54)
    assert queried(job, LARGE, -900).endswith("likely for this row.")
    assert not any(queried(job, row, TRUTH[row]) for row in range(40, 80))


def test_early_answers_are_looked_at_again_until_they_are_mended_or_confirmed():
    job = answered(40, row_0=10, row_1=0.1)
    assert list(job.slipped()) == [0, 1]
    job.tell(0, TRUTH[0])
    job.record([Reply(1, job.labels[1], is_confirmed=True)])
    assert job.slipped() == {}
    job.undo()
    assert list(job.slipped()) == [1]


@pytest.mark.parametrize("values", [np.zeros(40), np.tile([0, 0, 0, 40], 10), np.linspace(-50, 50, 40)])
def test_zeros_and_negative_values_are_ordinary(values):
    job = Job(assemble(values[:, None] + SIZES[:40, None], Options.among(SETTINGS)))
    for row, value in enumerate(values):
        job.tell(row, value)
    assert job.slipped() == {}


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = write_csv(tmp_path / "f.csv", pd.DataFrame({"serial": range(80), "size": SIZES}))
    with open_job(path, None, SETTINGS | {"kinds": {"serial": "ignored"}}, create=True):
        return path


def fill(name, values):
    sheet = pd.read_csv(name)
    write_csv(name, sheet.assign(suffice_label=[values.get(row) for row in sheet["serial"]]))


@pytest.mark.slow
def test_a_slip_in_the_first_sheet_is_named_everywhere_and_a_review_settles_it(cli, file):
    cli("next", file, "-n", 40, "--out", "sheet.csv")
    rows = sorted(pd.read_csv("sheet.csv")["serial"], key=TRUTH.__getitem__)
    slips = {rows[5]: round(TRUTH[rows[5]] * 10), rows[-5]: round(TRUTH[rows[-5]] / 10, 2)}
    fill("sheet.csv", dict(enumerate(TRUTH)) | slips)
    assert cli("answer", file, "sheet.csv").err.count("decimal point has slipped") == 2
    for ran in (cli("status", file), cli("label", file, typed="q\n")):
        assert all(f"Row {row + 2}: {value:g} lies far outside" in ran.out for row, value in slips.items())

    assert "last 2 row(s)" in cli("review", file, "-n", 1, "--out", "review.csv").out
    assert pd.read_csv("review.csv")["suffice_suggestion"][1:].tolist() == TRUTH[sorted(slips)].tolist()
    fill("review.csv", slips | {rows[5]: TRUTH[rows[5]]})
    assert "far outside" not in cli("answer", file, "review.csv").err + cli("status", file).out


@pytest.mark.slow
def test_what_was_confirmed_on_the_page_or_in_the_terminal_is_not_listed_again(cli, file):
    with open_job(file, None, {}, create=False) as job:
        for row in range(40):
            job.tell(row, TRUTH[row])
        actions = LabellerActions(job, Colleagues(job.path))
        with pytest.raises(DoubtfulLabel, match="38 lies far outside"):
            actions.answer(Tab("a"), job.row_ids.of(SMALL), "38")
        actions.answer(Tab("a"), job.row_ids.of(SMALL), "38", insist=True)
        actions.fitter.close()
    assert cli("label", file, typed="9000\ny\nq\n").out.count("far outside") == 1
    assert "far outside" not in cli("status", file).out
