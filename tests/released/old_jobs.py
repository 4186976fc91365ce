"""Unpacks a job that a release stored, into the working folder, and reads it as a user would."""

import contextlib
import json
import shutil
import sqlite3
from pathlib import Path

import pandas as pd


def unpacked(folder):
    shutil.copytree(folder, ".", dirs_exist_ok=True)
    expected = json.loads(Path("expected.json").read_text(encoding="utf-8"))
    with contextlib.closing(sqlite3.connect(f"{expected.get('file', 'python')}.suffice")) as connection:
        connection.execute("PRAGMA journal_mode = WAL")
        connection.executescript(Path("job.sql").read_text(encoding="utf-8"))
    return expected


def exported(cli, expected):
    ran = cli("export", expected["file"], "--out", "export.jsonl")
    assert ran.code == 0, ran.err
    return pd.read_json("export.jsonl", lines=True, dtype=False).astype({expected["key"]: str})


def answers(cli, expected):
    given = exported(cli, expected).query("suffice_source == 'given'")
    return dict(zip(given[expected["key"]], given["suffice_label"], strict=True))


def status(cli, expected):
    return json.loads(cli("status", expected["file"], "--json").out)
