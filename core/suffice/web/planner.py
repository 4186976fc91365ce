"""Refits in the background, so that the next row is always ready."""

import contextlib
import threading
import time
import traceback
from collections.abc import Iterator

import attrs

from suffice.api.job import Advice
from suffice.base.errors import SufficeError
from suffice.files.job import FileJob

# Another process may answer too, and nobody tells this one.
_LOOK_EVERY_SECONDS = 2.0


class Planner:
    """The only user of the job's model. Everyone else reads `advice`, or borrows the job."""

    def __init__(self, job: FileJob, person: str) -> None:
        self.job, self._person = job, person
        self.advice = job.saved_advice(person) or Advice()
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

    def catch_up(self, event_id: int, seconds: float) -> None:
        """Wait so long at most for advice that has seen this event."""
        self._wanted.set()
        with self._changed:
            self._changed.wait_for(lambda: self.advice.event_id >= event_id, seconds)

    @contextlib.contextmanager
    def borrowed(self) -> Iterator[FileJob]:
        """The job, once any refit is over. The advice is up to date afterwards."""
        with self._loop_lock:
            yield self.job
            self._replan()

    def _work(self) -> None:
        has_model = False  # saved advice comes without one, and the first answer should not wait for it
        while not self._closed:
            self._wanted.wait(_LOOK_EVERY_SECONDS)
            self._wanted.clear()
            with self._loop_lock, contextlib.suppress(SufficeError):
                if not self._closed and (not has_model or self.job.last_event != self.advice.event_id):
                    self._replan()
                    has_model = True
            time.sleep(0.01)

    def _replan(self) -> None:
        job, event_id = self.job, self.advice.event_id
        try:
            event_id = job.last_event
            self._publish(job.advice(self._person, self.advice))
            advice, self.error = job.with_figures(self.advice), None
            job.mark_progress(advice)
            job.save_advice(advice, self._person)
        except Exception as error:
            if not isinstance(error, SufficeError) and not self._closed:
                traceback.print_exc()
            advice, self.error = attrs.evolve(self.advice, event_id=event_id), str(error) or type(error).__name__
        self._publish(advice)

    def _publish(self, advice: Advice) -> None:
        with self._changed:
            self.advice = advice
            self._changed.notify_all()
