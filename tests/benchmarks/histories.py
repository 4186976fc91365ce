"""Drives one job from two processes and five tabs through random histories, and checks it after every step.

python tests/benchmarks/histories.py search MINUTES [FIRST_SEED]   the stateful test, for as long as is given
python tests/benchmarks/histories.py bounds HISTORIES              how often a bound at 80% is ever too low
"""

import collections
import os
import sys
import tempfile
import time
import traceback
from pathlib import Path

for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(variable, "1")
os.environ.setdefault("SUFFICE_CACHE", tempfile.mkdtemp())
sys.path.insert(0, str(Path(__file__).parents[1]))

import hypothesis  # noqa: E402
import numpy as np  # noqa: E402
from hypothesis.stateful import run_state_machine_as_test  # noqa: E402

from core.histories.machine import JobMachine  # noqa: E402
from core.histories.processes import Local  # noqa: E402
from core.histories.world import TABS, TOLERANCES, World  # noqa: E402

LEVEL = 0.8  # at 95%, 500 histories would hardly tell a sound bound from one that is a little too low


def search(minutes, first_seed=0):
    settings = hypothesis.settings(
        max_examples=10,
        stateful_step_count=50,
        deadline=None,
        database=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    end, seed = time.monotonic() + 60 * minutes, first_seed
    failed = []
    while time.monotonic() < end:
        try:
            run_state_machine_as_test(hypothesis.seed(seed)(lambda: JobMachine()), settings=settings)
        except Exception:
            failed.append(seed)
            traceback.print_exc()
        print(f"seed {seed}: {JobMachine.n_steps:,} steps so far, {JobMachine.n_bounds:,} with a bound", flush=True)
        seed += 1
    sys.exit(f"These seeds failed: {failed}" if failed else 0)


def history(seed, folder):
    """Every bound that was shown, with the true number of wrong labels. In odd histories hard rows are abandoned."""
    rng, are_numbers = np.random.default_rng(seed), seed % 4 < 1 or seed % 8 == 7
    config = {"classifier": "kriging" if are_numbers else "logistic", "utility": "random"}
    world = World(folder, [Local(), Local()], seed, are_numbers, [None, 0.25][seed % 3 > 0], LEVEL, 120, config)

    def pick(n):
        return int(rng.integers(n))

    steps = [
        lambda: world.undo(pick(len(TABS))),
        lambda: world.skip(pick(len(TABS))),
        lambda: world.abandon(1 + pick(len(TABS) - 1)),
        lambda: (world.open_review(pick(2), pick(48)), world.mend()),
        lambda: world.rename(pick(2), pick(4)),
        lambda: world.rename(pick(2), pick(4), pick(4)),
        lambda: world.undo_rename(pick(2)),
        lambda: world.trust(pick(2), bool(pick(2)), bool(pick(2))),
        lambda: world.reprice(pick(2), 1.0 + pick(3)),
        lambda: world.retolerate(pick(2), TOLERANCES[pick(4)]),
        lambda: world.send_sheet(pick(2), "boss", 1 + pick(8)),
        lambda: world.take_sheet(pick(2), pick(9)),
        lambda: (world.save(shuffled=True), world.restart(pick(2))),
        lambda: (world.edit(pick(120)), world.restart(pick(2))),
    ]
    world.work(20)
    bounds = []
    for turn in range(8):
        if turn in (0, 4):
            world.audit(pick(2), 40)
        steps[pick(len(steps))]()
        world.work(10, avoids_hard_rows=bool(seed % 2))
        bounds += world.check()
    world.close()
    return bounds


def replay(n_histories):
    counts = collections.defaultdict(collections.Counter)
    for seed in range(n_histories):
        with tempfile.TemporaryDirectory() as folder:
            bounds = history(seed, Path(folder))
        count = counts["hard rows are abandoned" if seed % 2 else "all rows are answered"]
        count.update(histories=1, with_a_bound=bool(bounds), bounds=len(bounds))
        count.update(ever_too_low=any(wrong > bound for bound, wrong in bounds))
        if (seed + 1) % 50 == 0 or seed + 1 == n_histories:
            for name, count in counts.items():
                print(f"{name}: {dict(count)}; {1 - LEVEL:.0%} may be too low", flush=True)


if __name__ == "__main__":
    {"search": search, "bounds": replay}[sys.argv[1]](*map(int, sys.argv[2:]))
