"""The answers that a 5% goal takes a team of three, with nobody idle and with one who leaves a tab open.

    python tests/benchmarks/idle.py FILE COLUMN [--browser]

FILE is a CSV file with the true labels in COLUMN. With --browser they work in Chromium, and the server is killed and
started again during the audit.
"""

import itertools
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

sys.path.insert(0, str(Path(__file__).parents[1]))

from core.histories.idle import answers_needed
from core.web.idle import answers_needed_in_browser


def main(path, column, *flags):
    table = pd.read_csv(path)
    truth, needed = table.pop(column).astype(str).tolist(), np.zeros((10, 2), dtype=int)
    run = in_browser if flags else answers_needed
    for seed, is_one_idle in itertools.product(range(10), (0, 1)):
        with tempfile.TemporaryDirectory() as folder:
            needed[seed, is_one_idle] = run(table, truth, Path(folder, "job"), seed, is_one_idle, 0.05)
    busy, idle = needed.mean(axis=0)
    print(
        needed.T, f"Nobody idle: {busy:.1f} answers. One idle: {idle:.1f}, or {idle / busy:.3f} times that.", sep="\n"
    )


def in_browser(*arguments):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        return answers_needed_in_browser(browser.new_context(), *arguments)


if __name__ == "__main__":
    main(*sys.argv[1:])
