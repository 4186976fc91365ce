"""A job in each stored format opens whole. The dumps must never be regenerated."""

import contextlib
import sqlite3
from pathlib import Path

from suffice.files.opening import open_job


def test_format_1(tmp_path):
    rows = "".join(f"{n * n / 4},{'ab'[n % 2]}\n" for n in range(12))
    (tmp_path / "f.csv").write_text(f"x,t\n{rows}", encoding="utf-8")
    with contextlib.closing(sqlite3.connect(tmp_path / "f.csv.suffice")) as connection:
        connection.executescript(Path(__file__).with_name("format_1.sql").read_text(encoding="utf-8"))
    with open_job(tmp_path / "f.csv", None, {}, create=False) as job:
        result = job.result()
    assert {row: result.labels[row] for row in result.known.nonzero()[0]} == {
        0: "low",
        7: "high",
        10: "high",
        11: "high",
    }
    assert (result.pending, result.error_bound) == ([3], 8)
