"""Jobs that the release 20c10c5 began on files which today's reader splits or decodes otherwise keep their rows."""

import json
from pathlib import Path

import pytest

from released.old_jobs import unpacked

pytestmark = pytest.mark.slow

JOBS = Path(__file__).with_name("jobs_first_reader")


def cells_and_answer(line):
    """Without what the model adds, which a later release may predict otherwise."""
    row = json.loads(line)
    cells = {name: cell for name, cell in row.items() if not name.startswith("suffice_")}
    return cells | {"given": row["suffice_label"] if row["suffice_source"] == "given" else None}


@pytest.mark.parametrize("name", sorted(path.name for path in JOBS.iterdir()))
def test_a_job_keeps_its_rows_and_takes_a_sheet_that_was_out(cli, tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    expected = unpacked(JOBS / name)
    assert "Saved 1 new answers" in cli("answer", expected["file"], "out.csv").out
    assert cli("export", expected["file"], "--out", "all.jsonl").code == 0
    lines = Path("all.jsonl").read_text(encoding="utf-8").splitlines()
    assert list(map(cells_and_answer, lines)) == expected["rows"]
