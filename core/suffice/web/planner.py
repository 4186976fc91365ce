"""Refits in the background, so that the next row is always ready."""

import contextlib
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from typing import Any

import attrs

from suffice.api.file_job import FileJob
from suffice.engine.errors import SufficeError
from suffice.engine.values import Verdict

_QUEUE = 60
# Another process may answer too, and nobody tells this one.
_LOOK_EVERY_SECONDS = 2.0


@attrs.frozen
class Plan:
    """What the loop said when the log had reached `event_id`."""

    event_id: int
    rows: list[int] = attrs.field(factory=list)
    verdict: Verdict = Verdict(False, "starting", "Fitting the model…")
    figures: dict[str, Any] = attrs.field(factory=dict)
    error: str | None = None


class Planner:
    """The only user of the job's loop. Everyone else reads `plan`, or borrows the loop."""

    def __init__(self, job: FileJob) -> None:
        self.job = job
        self.plan = Plan(-1, job.saved_queue())  # so that a large job reopens before its model is back
        self._loop_lock = threading.Lock()
        self._changed = threading.Condition()
        self._wanted = threading.Event()
        self._closed = False
        self._wanted.set()
        threading.Thread(target=self._work, name="suffice planner", daemon=True).start()

    def close(self) -> None:
        self._closed = True
        self._wanted.set()

    def wake(self) -> None:
        self._wanted.set()

    def wait(self, until: Callable[[Plan], bool], seconds: float) -> Plan:
        with self._changed:
            self._changed.wait_for(lambda: until(self.plan), seconds)
            return self.plan

    @contextlib.contextmanager
    def borrowed(self) -> Iterator[FileJob]:
        """The job, once any refit is over. The plan is up to date afterwards."""
        with self._loop_lock:
            yield self.job
            self._replan()

    def _work(self) -> None:
        while not self._closed:
            self._wanted.wait(_LOOK_EVERY_SECONDS)
            self._wanted.clear()
            with self._loop_lock, contextlib.suppress(SufficeError):
                if not self._closed and self.job.store.last_event_id() != self.plan.event_id:
                    self._replan()
            time.sleep(0.01)

    def _replan(self) -> None:
        job = self.job
        try:
            job.commit_plans()
            step = job.loop.ask(_QUEUE)
            self._publish(Plan(job.log.last_id, step.rows, step.verdict, self.plan.figures))
            plan = attrs.evolve(self.plan, figures=_figures(job, step.verdict))
            job.save_queue(step.rows)
            job.save_cache()
        except Exception as error:
            if not isinstance(error, SufficeError) and not self._closed:
                traceback.print_exc()
            plan = attrs.evolve(self.plan, event_id=job.log.last_id, error=str(error) or type(error).__name__)
        self._publish(plan)

    def _publish(self, plan: Plan) -> None:
        with self._changed:
            self.plan = plan
            self._changed.notify_all()


def _figures(job: FileJob, verdict: Verdict) -> dict[str, Any]:
    engine = job.engine
    state, auditing = engine.state, verdict.reason == "audit"
    outcome = engine.outcome(refit=False) if len(set(state.answers.tolist())) > 1 else None
    bound = None if outcome is None or engine.auditor.found is None else outcome.error_bound
    if outcome is not None and not auditing:
        weights, bought = state.costs.label_weights, state.labelled[len(state.labelled) - state.questions :]
        effort = float(len(bought) if weights is None else weights[bought].sum())
        job.store.mark_progress(state.questions, effort, outcome.estimated_errors, outcome.error_cost, verdict.stop)
    return {
        "estimated_errors": None if outcome is None else outcome.estimated_errors,
        "bound": None if bound is None else engine.auditor.in_words(bound),
        "progress": job.store.progress(state.questions),
        "notes": list(job.source.notes) + list(engine.pool.notes),
    }
