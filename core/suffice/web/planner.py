"""Refits in the background, so that the next row is always ready."""

import contextlib
import threading
import time
import traceback
from collections.abc import Callable, Iterator

import attrs

from suffice.api.file_job import FileJob
from suffice.api.plans import NO_PLAN, Plan, next_questions, save_plan, saved_plan, with_figures
from suffice.engine.errors import SufficeError

# Another process may answer too, and nobody tells this one.
_LOOK_EVERY_SECONDS = 2.0


class Planner:
    """The only user of the job's loop. Everyone else reads `plan`, or borrows the loop."""

    def __init__(self, job: FileJob) -> None:
        self.job = job
        self.plan = saved_plan(job) or NO_PLAN
        self.error: str | None = None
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
        has_model = False  # a saved plan comes without one, and the first answer should not wait for it
        while not self._closed:
            self._wanted.wait(_LOOK_EVERY_SECONDS)
            self._wanted.clear()
            with self._loop_lock, contextlib.suppress(SufficeError):
                if not self._closed and (not has_model or self.job.store.last_event_id() != self.plan.event_id):
                    self._replan()
                    has_model = True
            time.sleep(0.01)

    def _replan(self) -> None:
        job = self.job
        try:
            job.commit_audit_steps()
            self._publish(next_questions(job, self.plan))
            plan, self.error = with_figures(job, self.plan), None
            _mark_progress(job, plan)
            save_plan(job, plan)
        except Exception as error:
            if not isinstance(error, SufficeError) and not self._closed:
                traceback.print_exc()
            plan, self.error = attrs.evolve(self.plan, event_id=job.log.last_id), str(error) or type(error).__name__
        self._publish(plan)

    def _publish(self, plan: Plan) -> None:
        with self._changed:
            self.plan = plan
            self._changed.notify_all()


def _mark_progress(job: FileJob, plan: Plan) -> None:
    if plan.estimated_errors is None or plan.error_cost is None or plan.verdict.reason == "audit":
        return
    state = job.engine.state
    weights, bought = state.costs.label_weights, state.labelled[len(state.labelled) - state.questions :]
    effort = float(len(bought) if weights is None else weights[bought].sum())
    job.store.mark_progress(state.questions, effort, plan.estimated_errors, plan.error_cost, plan.verdict.stop)
