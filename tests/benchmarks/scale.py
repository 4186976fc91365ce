"""Waits and memory on large pools, on Linux: python tests/benchmarks/scale.py DATA POOL CONFIG

POOL is a data set's name, or a number of rows for a synthetic pool with 20 columns and 5 classes.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.csv
from pools import load
from sklearn.datasets import make_classification

import suffice
from suffice.files.opening import open_job

sys.path.append(str(Path(__file__).parents[1]))
from helpers import SUFFICE, Server

COSTS = ["--label-cost", "1", "--error-cost", "20"]


def table_of(folder, name):
    if not name.isdigit():
        return load(folder, name)
    rows, truth = make_classification(int(name), n_informative=10, n_classes=5, class_sep=3, flip_y=0, random_state=0)
    return pd.DataFrame(rows.round(4)).add_prefix("x"), truth


def on_the_page(path, truth, flags, options):
    start = time.perf_counter()
    server = Server(path, *flags, "--classes", ",".join(sorted(set(truth))))
    try:
        view = server.view_with_row()
        print(f"first question after {time.perf_counter() - start:.1f} s", flush=True)
        waits = []
        for _ in range(options.answers):
            time.sleep(options.pace)
            start = time.perf_counter()
            view = server.post("answer", row=view["row"]["id"], label=truth[view["row"]["number"] - 2])
            view = view if view["row"] else server.view_with_row()
            waits.append(time.perf_counter() - start)
        peak = Path(f"/proc/{server.process.pid}/status").read_text(encoding="utf-8").split("VmHWM:")[1].split()[0]
    finally:
        server.kill()
    print(f"wait: 95% {np.quantile(waits, 0.95):.3f} s, longest {max(waits):.2f} s; peak {int(peak) / 2**20:.2f} GB")


def reopening(path, truth, flags, options):
    with open_job(path, None, {"config": options.config, "label_cost": 1, "error_cost": 20}, create=True) as job:
        while (asked := job.questions) < 5000:
            rows = job.ask(min(max(3, asked * 6 // 100), 5000 - asked)).rows
            job.record({row: truth[row] for row in rows}, None)
    subprocess.run([*SUFFICE, "label", path], input=b"q\n", capture_output=True, check=True)  # a person leaves

    start = time.perf_counter()
    with subprocess.Popen([*SUFFICE, "label", path], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as terminal:
        next(line for line in terminal.stdout if line.startswith((b"Go on", b"You can stop")))
        print(f"with 5,000 answers, row and advice after {time.perf_counter() - start:.1f} s in the terminal", end="")
        terminal.communicate(b"q\n")
        print(f" (the model after {time.perf_counter() - start:.1f} s)", end="")
    start = time.perf_counter()
    server = Server(path)
    assert not server.view_with_row()["updating"]
    print(f", and after {time.perf_counter() - start:.1f} s on the page")
    server.kill()


def unattended(path, truth, flags, options):
    start = time.perf_counter()
    bill = json.loads(subprocess.check_output([*SUFFICE, "simulate", path, "--truth", "label", *flags, "--json"]))
    figures = {key: round(bill[key]) for key in ("questions", "errors", "estimated_errors", "total_cost")}
    peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
    print(f"unattended in {time.perf_counter() - start:.0f} s and {peak:.2f} GB: {figures}")


def growth(path, truth, flags, options):
    """Start-up without reading a file, then the mean time of a question with its share of the refits."""
    rows, start = pd.read_csv(path), time.perf_counter()
    loop = suffice.Loop(rows, classes=sorted(set(truth)), config=options.config, label_cost=1, error_cost=20)
    step, ready = loop.ask(), time.perf_counter()
    for _ in range(options.answers):
        loop.tell(step.rows[0], truth[step.rows[0]])
        step = loop.ask()
    each, peak = (time.perf_counter() - ready) / options.answers, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"start-up {ready - start:.1f} s, {1000 * each:.0f} ms a question, peak {peak / 2**20:.2f} GB")


def main():
    modes = {"page": on_the_page, "reopen": reopening, "unattended": unattended, "growth": growth}
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "pool", "config"):
        parser.add_argument(name)
    parser.add_argument("--mode", choices=modes, default="page")
    parser.add_argument("--answers", type=int, default=300)
    parser.add_argument("--pace", type=float, default=2, help="seconds between answers")
    options = parser.parse_args()
    rows, truth = table_of(options.data, options.pool)
    truth = [str(label) for label in truth]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "pool.csv")
        pyarrow.csv.write_csv(pyarrow.table(rows.assign(label=truth) if options.mode == "unattended" else rows), path)
        print(options.pool, options.config, end=": ", flush=True)
        modes[options.mode](path, truth, ["--config", options.config, *COSTS], options)


if __name__ == "__main__":
    main()
