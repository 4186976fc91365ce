"""The calls that a priced model needs on banking77: python tests/benchmarks/llm_calls.py DATA"""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
from answerers import flipped
from pools import load

import suffice

sys.path.append(str(Path(__file__).parents[1]))
from stand_in import labelled, row_of, stand_in


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder with the data sets")
    parser.add_argument("--error-cost", type=float, default=5, help="in calls")
    parser.add_argument("--features", default="embedding")
    options = parser.parse_args()
    rows, truth = load(options.data, "banking77")
    said = dict(zip(rows["text"].str.strip(), flipped(truth, 0.1, np.random.default_rng(0)), strict=True))
    start = time.monotonic()
    with stand_in(lambda request: labelled(said[row_of(request)["text"].strip()])) as server:
        oracle = {"name": "llm", "url": server.url, "model": "stand-in", "instructions": "Name the intent."}
        model = suffice.Labeller("model", oracle, cost=1, trusted=False, batch=32)
        goal = {"error_cost": options.error_cost, "config": {"features": options.features}}
        result = suffice.label(rows, model, classes=np.unique(truth), **goal)
    print(
        f"Asking about all {len(rows):,} rows leaves {(rows['text'].str.strip().map(said) != truth).mean():.1%} wrong."
    )
    print(f"{len(server.requests):,} calls leave {(result.labels != truth).mean():.1%} wrong: {result}")
    print(f"{time.monotonic() - start:.0f} s")


if __name__ == "__main__":
    main()
