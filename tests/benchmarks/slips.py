"""How many slipped decimal points are queried: python tests/benchmarks/slips.py DATA"""

import argparse
import logging

import numpy as np
from numbers_cost import REAL, load
from threadpoolctl import threadpool_limits

from suffice.base.labels import DoubtfulLabel
from suffice.base.options import Options
from suffice.job.assembly import assemble
from suffice.job.job import Job

MADE_UP = ("diabetes", "long tail", "wild noise", "steps")
SEEDS, N_ANSWERS = (5, 6, 7, 8), 150
UNNOTICED = (1, 30, 60, 90, 120)  # the answers that are saved with a slip, for the later look


def is_queried(job, row, value):
    try:
        job.query(row, value)
    except DoubtfulLabel:
        return True
    return False


def as_typed(rows, truth, tolerance, seed):
    """For each question of a job, whether its value is queried as it is, ten times as large and a tenth as large."""
    job, queried = Job(assemble(rows, Options.among({"tolerance": tolerance, "seed": seed}))), {}
    for _ in range(N_ANSWERS):
        row = job.ask().rows[0]
        queried[row] = [is_queried(job, row, truth[row] * factor) for factor in (1, 10, 0.1)]
        job.tell(row, truth[row])
    return queried


def later(rows, truth, tolerance, order):
    """The shares of the slipped and of the right answers that are listed at the end."""
    job, slipped = Job(assemble(rows, Options.among({"tolerance": tolerance}))), {order[place] for place in UNNOTICED}
    for place, row in enumerate(order):
        job.tell(row, truth[row] * ((10, 0.1)[place // 30 % 2] if row in slipped else 1))
    listed = set(job.slipped())
    return len(listed & slipped) / len(slipped), len(listed - slipped) / (len(order) - len(slipped))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    folder = parser.parse_args().data
    logging.disable(logging.WARNING)
    print("| Pool | Right | Too large | Too small | Later: slipped | Later: right |\n|---|---|---|---|---|---|")
    for name in (*REAL, *MADE_UP):
        shares = []
        for seed in SEEDS:
            rows, truth = load(folder, name, seed)
            tolerance = {"concrete": 8, "long tail": "20%"}.get(name, truth.std() / 2)
            queried = as_typed(rows, truth, tolerance, seed)
            shares.append([*np.mean(list(queried.values()), axis=0), *later(rows, truth, tolerance, list(queried))])
        print(f"| {name} | {' | '.join(f'{share:.1%}' for share in np.mean(shares, axis=0))} |", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
