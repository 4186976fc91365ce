"""A team on the page, and the review of a large pile: python tests/benchmarks/team.py DATA {load,review}"""

import argparse
import http.client
import sys
import tempfile
import threading
import time
from pathlib import Path

import numpy as np
import pyarrow
import pyarrow.csv
from scale import COSTS, table_of

from suffice.files.opening import open_job

sys.path.append(str(Path(__file__).parents[1]))
from helpers import Server, wait_for

COLLEAGUES = 20


def load(path, truth, flags, seconds):
    """Each colleague answers once a second. The server is killed while they do, and started again."""
    servers = [Server(path, *flags)]
    tokens = {f"colleague {number}": servers[0].invite(f"colleague {number}") for number in range(COLLEAGUES)}
    servers[0].view_with_row()
    confirmed, waits, clashes, end = [], [], [], time.monotonic() + seconds

    def work(name, token, delay):
        time.sleep(delay)
        view = None
        while time.monotonic() < end:
            try:
                view = view or servers[-1].view_with_row(token=token)
                row, start = view["row"], time.monotonic()
                view = servers[-1].post("answer", token=token, row=row["id"], label=truth[row["number"] - 2])
                confirmed.append((name, row["number"] - 2, truth[row["number"] - 2]))
                view = view if view["row"] else servers[-1].view_with_row(token=token)
                waits.append(time.monotonic() - start)
                time.sleep(max(0, 1 - waits[-1]))
            except (OSError, http.client.HTTPException):
                view = time.sleep(0.5)
            except AssertionError as refusal:
                view = clashes.append(refusal)

    threads = [threading.Thread(target=work, args=(*pair, n / COLLEAGUES)) for n, pair in enumerate(tokens.items())]
    for thread in threads:
        thread.start()
    time.sleep(0.6 * seconds)
    servers[0].kill()
    before = len(confirmed)
    servers.append(Server(path))
    for thread in threads:
        thread.join()
    servers[1].kill()
    with open_job(path, None, {}, create=False) as job:
        lost = set(confirmed) - set(job.blind_answers())
    print(f"{before:,} answers before the kill and {len(confirmed) - before:,} after it; {len(lost)} lost or misnamed")
    print(f"{len(clashes)} answers were refused, as when two people are given the same row")
    print(f"wait: median {np.median(waits):.3f} s, 95% {np.quantile(waits, 0.95):.3f} s, longest {max(waits):.2f} s")


def review(path, truth, flags, seconds):
    server = Server(path, *flags)
    for _ in range(30):
        row = server.view_with_row()["row"]
        server.post("answer", row=row["id"], label=truth[row["number"] - 2])
    wait_for(lambda: not server.post("view")["updating"])
    time.sleep(15)
    for query in ({}, {"page": 5000}, {"label": "1", "doubt": 5}, {"disputed": True}, {"search": "1.234"}):
        start = time.monotonic()
        print(query, f"{server.post('review', **query)['total']:,} rows in {time.monotonic() - start:.2f} s")
    server.kill()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("mode", choices=("load", "review"))
    parser.add_argument("--seconds", type=int, default=120)
    parser.add_argument("--fallible", action="store_true")
    options = parser.parse_args()
    rows, truth = table_of(options.data, "50000" if options.mode == "load" else "1000000")
    truth = [str(label) for label in truth]
    with tempfile.TemporaryDirectory() as folder:
        pyarrow.csv.write_csv(pyarrow.table(rows), path := Path(folder, "pool.csv"))
        flags = [*COSTS, "--classes", ",".join(sorted(set(truth))), *["--fallible"] * options.fallible]
        {"load": load, "review": review}[options.mode](path, truth, flags, options.seconds)


if __name__ == "__main__":
    main()
