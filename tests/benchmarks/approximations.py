"""What each approximation does to the total cost on pendigits: python tests/benchmarks/approximations.py DATA"""

import argparse

import numpy as np
from pools import geometric_mean, pool

import suffice

ERROR_COSTS = (2, 5, 20)
# The rows, the preset, and the classifier without and with its approximation.
CASES = {
    "parzen, 256 neighbours": (10_992, "paper", {"name": "parzen", "neighbours": 10_992}, {"name": "parzen"}),
    "gp, rank 512": (5_000, "emoc", {"name": "gp"}, {"name": "gp", "rank": 512}),
}


def total_costs(rows, truth, config):
    """The questions do not depend on the costs, so one run passes every stop in turn."""
    loop = suffice.Loop(rows, classes=np.unique(truth), config=config, label_cost=1, error_cost=1)
    costs = []
    for error_cost in ERROR_COSTS:
        while (step := loop.ask()).rows and step.verdict.value * error_cost >= 1:
            loop.tell(step.rows[0], truth[step.rows[0]])
        result = loop.result()
        costs.append(int(result.questions + error_cost * (result.labels != truth).sum()))
    return np.array(costs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder with the data sets")
    folder = parser.parse_args().data
    for title, (size, preset, *classifiers) in CASES.items():
        rows, truth = pool(folder, "pendigits", 0, size)
        exact, rough = (total_costs(rows, truth, {"preset": preset, "classifier": each}) for each in classifiers)
        print(f"{title}: exact {exact}, approximate {rough}, ratio {geometric_mean(rough / exact):.3f}", flush=True)


if __name__ == "__main__":
    main()
