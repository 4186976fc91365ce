"""What a job would ask and advise next. It is kept, so that a large job reopens before its model is back."""

import hashlib
import json

import attrs

from suffice.api.job import Job
from suffice.engine.values import Verdict

_QUEUE = 60
_KEY = "plan"


@attrs.frozen
class Plan:
    """What the loop said when the log had reached `event_id`. The figures are None until two classes are seen."""

    event_id: int
    rows: list[int]
    verdict: Verdict
    estimated_errors: float | None = None
    error_cost: float | None = None
    bound: str | None = None


NO_PLAN = Plan(-1, [], Verdict(False, "starting", "Fitting the model…"))


def next_questions(job: Job, before: Plan = NO_PLAN) -> Plan:
    """The new rows and advice, with the figures from `before`, since those take longer."""
    job.sync()
    step = job.loop.ask(min(_QUEUE, job.engine.pool.setup.candidates or _QUEUE))
    return attrs.evolve(before, event_id=job.log.last_id, rows=step.rows, verdict=step.verdict)


def with_figures(job: Job, plan: Plan) -> Plan:
    engine = job.engine
    if len(set(engine.history.labels.values())) < 2:
        return Plan(plan.event_id, plan.rows, plan.verdict)
    outcome = engine.outcome(refit=False)
    bound = None if engine.auditor.found is None else outcome.error_bound
    words = None if bound is None else engine.auditor.in_words(bound)
    return Plan(plan.event_id, plan.rows, plan.verdict, outcome.estimated_errors, outcome.error_cost, words)


def save_plan(job: Job, plan: Plan) -> None:
    job.cache.put(_KEY, {"terms": _terms(job), **attrs.asdict(plan)})
    job.save_cache()


def saved_plan(job: Job) -> Plan | None:
    """The plan from when the job was last open, if nothing has changed since."""
    saved = job.cache.get(_KEY)
    if saved is None or saved.pop("terms") != _terms(job) or saved["event_id"] != job.log.last_id:
        return None
    return Plan(**saved | {"verdict": Verdict(**saved["verdict"])})


def _terms(job: Job) -> str:
    """All that a plan depends on besides the log and the cache's own scope."""
    facts = [
        job.store.settings() | {"exports": None},
        list(job.engine.history.given.items()),
        job.engine.auditor.found is None,
    ]
    return hashlib.blake2b(json.dumps(facts, sort_keys=True, default=str).encode(), digest_size=16).hexdigest()
