"""Widens the belief's range until it holds on sources that it has not seen, where runs stop and where they are cut.

A run stops when its estimate happens to be low, so the range holds less often there than at other moments.
"""

import numpy as np
import pandas as pd
from honesty import CUTS, ERROR_COSTS
from replays import tally_of
from scipy import special

from suffice.engine.audit.estimands import error_interval
from suffice_plugins.auto.calibration import Calibration
from suffice_plugins.auto.evidence import KINDS, LEVELS

NOT_WIDENED = np.ones((len(KINDS), 2))  # below the middle, and above it
WIDENINGS = np.arange(1, 3.01, 0.1).round(1)
# The truth may lie beyond one end of the range so often: in pools of each size and in whole ones, and in a family.
MISSES, MISSES_IN_A_FAMILY, SMALLEST_GROUP = 0.035, 0.075, 30
LARGE = 1_500  # rows; in small pools chance alone makes the range wide enough


def saving(moment, chances):
    """Of the next answer, in errors, as the default's cost rule sees it."""
    asked = np.diff(np.minimum(moment["rows"][::-1].cumsum(), 2 * moment["round_size"]), prepend=0)
    return max(1.3 * np.average(chances[::-1], weights=asked), 0.3 * (moment["rows"] @ chances) / moment["questions"])


def tests_of(case, moments, network):
    """The moments of one run at which it would be cut short or would stop."""
    moments = [each for each in moments if each["questions"] >= 30 and each["rows"].sum() >= 20]
    beliefs = [Calibration.of(tally_of(each), network) for each in moments]
    chances = [each.chances(special.expit(LEVELS)) for each in beliefs]
    questions, savings = np.array([each["questions"] for each in moments]), np.array([*map(saving, moments, chances)])
    is_due = {"cut": [questions >= cut for cut in CUTS], "stop": [savings * cost < 1 for cost in ERROR_COSTS]}
    for at, masks in is_due.items():
        for place in {mask.argmax() for mask in masks if mask.any()}:
            moment = moments[place]
            yield {
                **{"fold": case.fold, "family": case.family, "kind": moment["kind"], "at": at},
                "is_large": moment["n_rows"] >= LARGE,
                "is_whole": case.variant == "whole",
                "left": moment["rows"].sum(),
                "errors": moment["wrong"].sum(),
                "estimated": moment["rows"] @ chances[place],
                "belief": beliefs[place],
            }


def with_ranges(tests):
    """Each test gets the two ends of its range at every widening."""

    def ends(line):
        factors = (line.belief.widened(power, power).error_factors for power in WIDENINGS)
        return np.array([error_interval(line.estimated, each, line.left) for each in factors])

    return tests.assign(ends=[ends(line) for line in tests.itertuples()]).drop(columns="belief")


def widened(tests, widening):
    places = np.searchsorted(WIDENINGS, widening)[tests["kind"].map(KINDS.index)]
    low, high = np.take_along_axis(np.stack(tests["ends"]), places[:, None], axis=1)[:, 0].T
    return tests.assign(low=low, high=high)


def holds(tests, is_missed):
    def shares(key, most):
        return is_missed.groupby([tests[key], tests["at"]]).agg(["mean", "size"]).assign(most=most)

    groups = pd.concat([shares("is_large", MISSES), shares("is_whole", MISSES), shares("family", MISSES_IN_A_FAMILY)])
    return ((groups["mean"] <= groups["most"]) | (groups["size"] < SMALLEST_GROUP)).all()


def least_widening(tests):
    found = np.full_like(NOT_WIDENED, WIDENINGS[-1])
    for kind, own in tests.groupby("kind"):
        for power in WIDENINGS[::-1]:
            ranges = widened(own, power * NOT_WIDENED)
            sides = [holds(own, own["errors"] < ranges["low"]), holds(own, own["errors"] > ranges["high"])]
            found[KINDS.index(kind), sides] = power
    return found
