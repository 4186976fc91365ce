"""The classes that lose many rows to other labels. A small error rate can hide the loss of a whole rare one."""

import numpy as np

from suffice.base.arrays import Floats, Ints
from suffice.base.figures import Missed
from suffice.engine.audit import Findings
from suffice.engine.auditor import Auditor
from suffice.engine.state import State
from suffice.targets.base import Target

_LARGE_SHARE, _FEWEST_ROWS = 0.2, 3
_RARE = 0.3  # of the rows that a class would have if all were equally large
_LARGE_DOUBT = 0.5  # the share of a rare class that an audit must be unable to rule out
_MOST_BOUNDS = 10  # each takes a search, so only the rarest classes get one


def missed_classes(state: State, auditor: Auditor, codes: Ints, target: Target) -> list[Missed]:
    """The worst first. `codes` are the labels that would be handed out."""
    n_named, rows = len(state.classes), state.unsettled
    if n_named < 2 or not len(rows) or auditor.is_running:
        return []
    probabilities, doubts = state.probabilities(), 1 - state.confidence(codes[rows], rows)
    labelled_so = np.bincount(codes, minlength=n_named)[:n_named]
    wrongly_in = np.bincount(codes[rows], doubts, n_named)[:n_named]
    is_open = np.zeros(state.n_rows)
    is_open[rows] = 1
    lost = (is_open @ probabilities)[:n_named] - np.bincount(codes[rows], 1 - doubts, n_named)[:n_named]
    is_rare = labelled_so < _RARE * state.n_rows / np.count_nonzero(labelled_so)
    audit = auditor.found if auditor.found and auditor.found.checked else None
    if audit is not None:
        lost = _with_the_sample(audit, lost, is_rare)
    sizes = labelled_so - wrongly_in + lost
    is_large = (labelled_so > 0) & (lost >= np.maximum(_FEWEST_ROWS, _LARGE_SHARE * sizes))
    names = target.choices(state.classes)
    large = sorted(np.flatnonzero(is_large), key=lambda code: -lost[code] / sizes[code])
    found = [(names[code], round(lost[code]), round(sizes[code]), True) for code in large]
    if audit is not None:  # where the model is blind to a class, the sample can easily hold none of its rows
        rare = np.flatnonzero(is_rare & ~is_large & (labelled_so > 0))
        for code in rare[np.argsort(labelled_so[rare], kind="stable")][:_MOST_BOUNDS]:
            most = int(audit.count_of(code)[1])
            if (unseen := most - int(labelled_so[code])) >= max(_FEWEST_ROWS, _LARGE_DOUBT * most):
                found.append((names[code], unseen, most, False))
    return found


def _with_the_sample(audit: Findings, expected: Floats, is_rare: np.ndarray) -> Floats:
    """The model's expectation as the sample corrects it, or what the sample shows by itself if that is more."""
    answers, frozen, stands_for = audit.sample()
    is_miss, size = answers != frozen, len(expected)
    hits = np.bincount(answers[is_miss], minlength=size)[:size]
    shown = np.bincount(answers[is_miss], stands_for[is_miss], size)[:size]
    # The model has seen enough of a common class that one miss in the sample is more likely bad luck.
    shown = np.where(is_rare, shown, shown * (hits - 1) / np.maximum(hits, 1))
    drawn = len(answers) / max(1, len(audit.rows) - len(answers))
    return np.asarray(np.maximum(shown, expected * (1 + hits) / (1 + expected * drawn)))
