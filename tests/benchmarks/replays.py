"""Records runs on the corpus, for fit_belief.py: python tests/benchmarks/replays.py DATA OUT

The default asks nearly the same questions whatever it believes of its errors, so one record serves every belief.
"""

import argparse
import logging
import pickle
import time
from pathlib import Path
from unittest import mock

import attrs
import numpy as np
from corpus import cases
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from suffice.job.probe import Probe
from suffice_plugins.auto.calibration import NEED_TWO_CLASSES, Calibration
from suffice_plugins.auto.evidence import LEVELS, Tally, level_of

FEWEST_QUESTIONS, MOST_QUESTIONS, MOST_WITH_VOTES = 330, 1_600, 500
DEAR = 20  # the error cost


class Recorded(Probe):
    def labels_now(self):
        return self.target.column(self.codes(), self.state.classes)


def moment(state, evidence, is_wrong):
    return {
        **attrs.asdict(evidence.tally(), recurse=False),
        "wrong": np.bincount(level_of(evidence.doubts), is_wrong[evidence.rows], len(LEVELS)).astype(int),
        "errors": int(is_wrong.sum()),
        "questions": state.questions,
        "n_rows": state.n_rows,
        "round_size": state.round_size,
    }


def moments_of(probe, job, fitted):
    """One for each kind of row. Beside guesses, the classifier's own belief decides no label."""
    is_wrong = job.wrong(probe.labels_now())
    latest = {call.args[0].kind: call.args[0] for call in fitted.call_args_list}
    kinds = latest.keys() - {"answers", "votes", "numbers"} if "guesses" in job.options else latest
    fitted.reset_mock()
    return [moment(probe.state, latest[kind], is_wrong) for kind in kinds if len(latest[kind].rows)]


def record(folder, case, out):
    """Until well past the point where it would be best to stop if errors are dear."""
    logging.getLogger("suffice").setLevel(logging.ERROR)
    job, moments, least_cost, start = case.job(folder), [], np.inf, time.process_time()
    has_votes = bool(job.options.keys() & {"labellers", "guesses"})
    most = MOST_WITH_VOTES if has_votes else MOST_QUESTIONS
    with threadpool_limits(1), mock.patch.object(Calibration, "fitted", wraps=Calibration.fitted) as fitted:
        probe = Recorded(job.rows, **job.options, **{"label_cost": 1, "error_cost": DEAR} if has_votes else {})
        for row, vote in job.votes:
            probe.tell(row, vote)
        while True:
            if (state := probe.state).questions and (state.fitted is state or job.votes):
                moments += moments_of(probe, job, fitted)
                least_cost = min([least_cost, *(each["questions"] + DEAR * each["errors"] for each in moments[-1:])])
            if job.votes or state.questions > min(most, max(FEWEST_QUESTIONS, 1.2 * least_cost)):
                break
            if not len(state.unsettled) or not (chosen := probe.choose_votes()[0] if has_votes else probe.choose()):
                break
            for row in chosen:
                probe.skip(row) if (said := job.answer(row)) is None else probe.tell(row, said)
    (out / f"{case}.pickle").write_bytes(pickle.dumps((case, moments)))
    seconds = time.process_time() - start
    print(f"{case}: {len(job.truth)} rows, {state.questions} questions, {seconds:.0f} s", flush=True)


def tally_of(moment):
    return Tally(**{name: moment[name] for name in attrs.fields_dict(Tally)})


def recorded_runs(folder):
    """Each case with its moments, for one kind of row at a time, and without those at which the belief is not asked."""
    for path in sorted(folder.glob("*.pickle")):
        case, moments = pickle.loads(path.read_bytes())
        for kind in dict.fromkeys(each["kind"] for each in moments):
            own = [each for each in moments if each["kind"] == kind and each["rows"].any()]
            if kind in NEED_TWO_CLASSES:
                own = [each for each in own if np.count_nonzero(each["class_counts"]) > 1]
            if own:
                yield case, own


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", help="the folder with the data sets")
    parser.add_argument("out", type=Path, help="a folder for the records; those that it has are not made again")
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    parser.add_argument("--families", nargs="+", help="only these, such as noisy or guesses")
    parser.add_argument("--workers", type=int, default=2)
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    due = [case for seed in options.seeds for case in cases(seed) if not (options.out / f"{case}.pickle").exists()]
    due = [case for case in due if case.family in (options.families or [case.family])]
    Parallel(options.workers)(delayed(record)(options.data, case, options.out) for case in due)


if __name__ == "__main__":
    main()
