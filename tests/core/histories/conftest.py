import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

CLASSES = ["cat", "dog", "fox"]


class SourceFile:
    """Three classes that are well apart, in d.csv of the working folder."""

    def __init__(self, cli):
        rng, kinds = np.random.default_rng(0), np.arange(150) % 3
        self.table = pd.DataFrame({"x": 5 * kinds + rng.normal(0, 0.6, 150), "y": rng.normal(size=150)}).round(4)
        self.truth, self.path, self.job = np.array(CLASSES, dtype=object)[kinds], Path("d.csv"), "d.csv.suffice"
        self.table.to_csv(self.path, index=False)
        self._cli = cli

    def run(self, command, *flags, typed=""):
        ran = self._cli(command, self.path, *flags, typed=typed)
        assert ran.code == 0, ran.err
        return ran

    def start(self, *flags):
        return self.run("label", "--classes", ",".join(CLASSES), "--config", "paper", *flags)

    def status(self):
        return json.loads(self.run("status", "--json").out)

    def sheet(self, name, n, *flags, names=CLASSES):
        """Written and filled in, but not taken."""
        self.run("next", "-n", n, "--out", name, *flags)
        sheet = pd.read_csv(name, dtype=str, keep_default_na=False)
        sheet["suffice_label"] = [names[min(2, max(0, round(float(x) / 5)))] for x in sheet["x"]]
        sheet.to_csv(name, index=False)
        return sheet

    def export(self):
        self.run("export", "--out", "out.csv")
        return pd.read_csv("out.csv")


@pytest.fixture
def pile(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return SourceFile(cli)
