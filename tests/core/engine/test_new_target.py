"""A kind of label that the core has never heard of."""

import datetime
import json
from typing import ClassVar

import attrs
import numpy as np
import pandas as pd
import pytest

import suffice
from suffice import targets
from suffice.base.options import Flag, Setting
from suffice.files.opening import open_job
from suffice.targets.numbers.outputs import NumberDecoder
from suffice.targets.numbers.state import as_codes, as_numbers
from suffice.targets.numbers.tolerance import Tolerance

pytestmark = pytest.mark.slow

QUICK = {"classifier": "kriging", "refit": {"every": 5, "share": 0.2}}
ROWS = np.random.default_rng(0).random((120, 2))


def ordinals(dates):
    return np.array([datetime.date.fromisoformat(each).toordinal() for each in dates], dtype=float)


def dates_of(days):
    return np.array([None if np.isnan(day) else str(datetime.date.fromordinal(round(day))) for day in days], object)


TRUTH = dates_of(738_000 + 300 * ROWS[:, 0] + 40 * ROWS[:, 1])


@attrs.frozen
class DateDecoder:
    of_days: NumberDecoder

    def columns(self, view):
        return self.across([view])

    def across(self, views):
        found = self.of_days.across(views)
        return {"label": dates_of(found["label"]), "confidence": found["confidence"]}


@attrs.frozen
class Dates(targets.Target):
    days: int
    name: ClassVar = "dates"
    learned_as: ClassVar = "numbers"
    settings: ClassVar = {"days": Setting("count", Flag("target", "N", "label dates"), title="days", is_keyword=True)}
    detail_names: ClassVar = ("year",)

    @classmethod
    def of(cls, options):
        return cls(options.get("days"))

    @property
    def criterion(self):
        return Tolerance(self.days, is_relative=False)

    @property
    def premises(self):
        return {"days": self.days}

    def guess(self, label, known):
        date = pd.to_datetime(label, errors="coerce")
        return None if pd.isna(date) else str(date.date())

    def check(self, label, known):
        if (date := self.guess(label, known)) is None:
            raise suffice.InputError(f"{label!r} is no date.")
        return date

    def code(self, label, code_of):
        return int(as_codes(ordinals([label]))[0])

    def column(self, codes, known):
        return dates_of(as_numbers(codes))

    def differ(self, truths, labels):
        return np.abs(ordinals(truths) - ordinals(labels)) > self.days

    def state(self, pool, labels):
        return suffice.NumberState(pool, labels)

    def decoder(self, state):
        return DateDecoder(NumberDecoder(state.forecaster(), self.criterion, 0))

    def details(self, state, outcome):
        return lambda rows: {"year": np.array([date and date[:4] for date in self.column(outcome.codes[rows], ())])}


@pytest.fixture(autouse=True)
def _with_dates():
    targets.KINDS.append(Dates)
    yield
    targets.KINDS.remove(Dates)


def n_wrong(labels):
    return Dates(7).differ(TRUTH, labels).sum()


def test_it_works_from_python_with_a_guarantee():
    result = suffice.label(ROWS, TRUTH.__getitem__, days=7, max_error_rate=0.2, config=QUICK)
    assert result.questions < 80
    assert n_wrong(result.labels) <= result.error_bound <= 24
    assert result.to_frame()["year"].tolist() == [date[:4] for date in result.labels]
    assert n_wrong(result.predict(ROWS)) < 10
    assert result.score(ROWS, TRUTH) > 0.9


def test_a_stored_job_knows_it_by_name(tmp_path):
    job = tmp_path / "job"
    first = suffice.label(ROWS, TRUTH.__getitem__, days=7, max_error_rate=0.2, config=QUICK, job=job)
    resumed = suffice.Loop(ROWS, job=job).result()
    assert resumed.labels.tolist() == first.labels.tolist()
    assert resumed.error_bound == first.error_bound
    assert "bound has lapsed" in str(suffice.Loop(ROWS, days=2, job=job).result().notes)
    with pytest.raises(suffice.InputError, match="This job labels dates"):
        suffice.Loop(ROWS, tolerance=3, job=job).result()


def test_it_goes_through_a_sheet_to_the_export_and_the_report(cli, tmp_path):
    pile, sheet, out = (tmp_path / name for name in ("pile.csv", "sheet.csv", "out.csv"))
    table = pd.DataFrame(ROWS, columns=["x", "y"]).round(6)
    table.to_csv(pile, index=False)
    assert cli("next", pile, "--days", 7, "-n", 40, "--out", sheet).code == 0
    asked = pd.read_csv(sheet)
    said = pd.to_datetime(pd.Series(TRUTH, table["x"])[asked["x"]]).dt.strftime("%d %B %Y").to_numpy()
    asked.assign(suffice_label=["soon", *said[1:]]).to_csv(sheet, index=False)
    assert "'soon' is no date" in cli("answer", pile, sheet).err
    asked.assign(suffice_label=said).to_csv(sheet, index=False)
    assert cli("answer", pile, sheet).code == 0
    assert json.loads(cli("status", pile, "--json").out)["known"] == 40

    assert cli("export", pile, "--out", out).code == 0
    exported = pd.read_csv(out, dtype=str)
    assert n_wrong(exported["suffice_label"]) < 10
    assert exported["suffice_year"].tolist() == exported["suffice_label"].str[:4].tolist()
    assert cli("report", pile, "--out", tmp_path / "report.html").code == 0
    with open_job(pile, None, {}, create=False) as job:
        assert job.settings["target"] == "dates"
