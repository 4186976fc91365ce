"""The one job object. The terminal, the page, the sheets and Python all drive it."""

import numbers
import sys
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

import attrs
import numpy as np
import pandas as pd

from suffice.api import inputs
from suffice.api.assembly import Assembly
from suffice.api.journal import Journal
from suffice.api.labellers import Vote
from suffice.api.listing import Listing
from suffice.api.predictor import Predictor, predictor_of
from suffice.api.ranges import totals
from suffice.api.result import Result, result_of
from suffice.api.review import Review, confusions, review_of
from suffice.base.arrays import Floats
from suffice.base.errors import InputError
from suffice.engine.auditor import DEFAULT_SAMPLE
from suffice.engine.engine import Engine
from suffice.engine.events import Answer, Event, Skip
from suffice.engine.roster import UNNAMED
from suffice.engine.values import Step, Verdict
from suffice.tables.table import encodable
from suffice.targets.base import Label, Target, as_label
from suffice.targets.renames import Renames

# Rows that a person can go on with while the model refits: so many, and more where a large pool makes that slow.
_QUEUE, _QUEUE_SHARE = 60, 1 / 20_000


@attrs.frozen
class Advice:
    """What the job said to one person when its log had reached `event_id`."""

    event_id: int = -1
    rows: list[int] = attrs.field(factory=list)
    verdict: Verdict = Verdict(False, "starting", "Fitting the model…")


@attrs.frozen
class Figures:
    """On the errors left. They are None until two different labels are seen."""

    estimated_errors: float | None = None
    error_interval: tuple[int, int] | None = None
    error_cost: float | None = None
    bound: str | None = None


@attrs.frozen
class Reply:
    """What a labeller said about a row. A label of None is a skip."""

    row: int
    label: Label | None
    by: str = UNNAMED
    member: str | None = None
    confidence: float | None = None
    is_prompted: bool = False
    is_picked: bool = False


class Job:
    """`ask`, `advice`, `audit` and `result` use the model, one thread at a time. The rest never waits for it."""

    def __init__(self, source: Assembly | Journal) -> None:
        self._journal = source if isinstance(source, Journal) else Journal(source)
        self._latest: tuple[int, Engine] | None = None
        self.listing: Listing | None = None  # as of the latest figures
        assembly, pool = self._assembly, self._assembly.pool
        self.n_rows, self.notes, self.costs = pool.n_rows, pool.notes, pool.costs
        self.n_brought, self.can_stop = len(assembly.brought), bool(assembly.start.goals)
        self.roster, self.promise = pool.roster, assembly.start.promise
        self.data, self.features = pool.data, pool.features

    @property
    def _assembly(self) -> Assembly:
        return self._journal.assembly

    @property
    def target(self) -> Target:
        return self._assembly.pool.target

    @property
    def has_classes(self) -> bool:
        return self.target.name == "classes"

    @property
    def renames(self) -> Renames:
        with self._journal.reading():
            return self._assembly.renames

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._journal.close()

    @property
    def labels(self) -> Mapping[int, Label]:
        """Of the rows that are known."""
        with self._journal.reading():
            return self._journal.history.labels

    def declined(self, by: str) -> list[int]:
        """The open rows that this labeller has skipped."""
        with self._journal.reading():
            return list(self._journal.history.declined.get(by, ()))

    def has_answered(self, row: int, by: str) -> bool:
        """Whether the row is settled, or has a vote of this labeller."""
        with self._journal.reading():
            return row in self.labels or bool(self._journal.history.votes_on(row, by))

    @property
    def classes(self) -> tuple[Label, ...]:
        with self._journal.reading():
            return self._journal.history.classes

    @property
    def questions(self) -> int:
        with self._journal.reading():
            return self._journal.history.questions

    def questions_of(self, by: str) -> int:
        with self._journal.reading():
            return len(self._journal.history.bought.get(by, ()))

    @property
    def has_evidence(self) -> bool:
        return bool(self.n_brought or self.questions or self._assembly.pool.guesses.voters)

    def said(self, row: int, by: str) -> Label | None:
        """The label that an answer of this labeller would correct."""
        with self._journal.reading():
            if self.roster.terms(by).trusted:
                return self.labels.get(row)
            return next((vote.label for vote in reversed(self._journal.history.votes_on(row, by))), None)

    def answered(self) -> dict[int, Label]:
        """The latest answer on each row that has one. A trusted one outranks the votes."""
        with self._journal.reading():
            latest = {step.row: step.label for step in self._journal.in_force.values() if isinstance(step, Answer)}
            return {row: self.labels.get(row, label) for row, label in latest.items()}

    def tell(self, row: object, value: object, by: object = None) -> None:
        vote = value if isinstance(value, Vote) else Vote(value)
        if vote.label is None or as_label(vote.label) is None:
            raise InputError(f"The label for row {row} is missing. Use skip({row}) to put the row aside.")
        member, name = None if vote.by is None else encodable(str(vote.by)), self.roster.named(by).name
        self.record([Reply(self.position(row), self.checked(vote.label), name, member, vote.confidence)])

    def skip(self, row: object, by: object = None) -> None:
        self.record([Reply(self.position(row), None, self.roster.named(by).name)])

    def record(self, replies: Sequence[Reply], seat: str | None = None, was_advised: bool = False) -> None:
        """Store all of the replies or none. After `advice`, no audit waits to begin or end."""
        event_id, engine = (-1, None) if was_advised or not self._has_promise else self._now()
        prelude = engine.prelude() if engine else []
        with self._journal.writing():
            steps = [self._event(reply, seat) for reply in replies]
            # If the log has moved on, the engine's plans are out of date, and the answers stand alone.
            self._journal.append([*prelude, *steps] if self._journal.last_id == event_id else steps)

    def _event(self, reply: Reply, seat: str | None) -> Event:
        if reply.label is None:
            return Skip(reply.row, seat, reply.by)
        votes = self._journal.history.votes_on(reply.row, reply.by)
        turn, own = votes[-1].turn + 1 if votes else 0, [vote for vote in votes if vote.member == reply.member]
        if own and len(votes) >= self.roster.terms(reply.by).repeats:  # past its repeats, a labeller corrects itself
            turn = own[-1].turn
        label = self.renames.typed(reply.label, self.classes)  # it may have been renamed a moment ago
        signature = reply.by, reply.member, reply.confidence, turn, reply.is_prompted, reply.is_picked
        return Answer(reply.row, label, seat, *signature)

    def undo(self, event_id: int | None = None) -> int:
        """Take back an answer or a skip, by default the last, and return its row."""
        with self._journal.writing():
            for key, step in self._journal.steps():
                if event_id in (None, key):
                    self._journal.take_back([key])
                    return step.row
        raise InputError("There is nothing to undo.")

    def ask_again(self, rows: Collection[int], by: str) -> None:
        """Take back the labeller's skips of these rows."""
        with self._journal.writing():
            skips = ((key, step) for key, step in self._journal.steps() if isinstance(step, Skip))
            self._journal.take_back({key for key, step in skips if step.row in rows and step.labeller == by})

    def ask(self, n: int = 1, exclude: Iterable[int] = (), by: object = None) -> Step:
        terms, barred = None if by is None else self.roster.named(by), {self.position(row) for row in exclude}
        step = self._now()[1].ask(inputs.whole_number("n", n, 1), barred, terms)
        self._journal.keep()
        return step

    def advice(self, people: Collection[str]) -> Iterator[tuple[str, Advice]]:
        """The next rows for each person, all from one model. It has no figures, since those take longer."""
        self.commit_audit_steps()
        event_id, engine = self._now()
        size = min(
            max(_QUEUE, int(_QUEUE_SHARE * self.n_rows)) * len(people), engine.pool.setup.candidates or sys.maxsize
        )
        given: dict[Hashable, Advice] = {}
        for by in people:
            terms = self.roster.terms(by)
            # Only skips and votes of their own set people on the same terms apart.
            is_apart = engine.standing.declined.get(by) or not terms.trusted
            if (key := by if is_apart else (terms.cost, terms.repeats)) not in given:
                step = engine.ask(size, (), terms)
                given[key] = Advice(event_id, step.rows, step.verdict)
            yield by, given[key]

    def figures(self, refit: bool) -> Figures:
        """From the model that gave the latest advice, or with `refit` from one that has seen all that it was told."""
        event_id, engine = self._latest or self._now()
        outcome = engine.outcome(refit)
        self.listing = Listing.of(event_id, engine, outcome)
        self._journal.keep()
        if len(np.unique(np.r_[engine.state.answers, engine.state.votes.answers])) < 2:
            return Figures()
        bound = engine.auditor.in_words(outcome.error_bound or 0) if engine.auditor.found else None
        return Figures(outcome.estimated_errors, outcome.error_interval, outcome.error_cost, bound)

    def predictor(self) -> Predictor:
        engine = self._now()[1]
        return predictor_of(engine.state.refitted, engine.pool, self._assembly.encoding)

    def totals(self) -> pd.DataFrame | None:
        """For numbers: the `value`, `low` and `high` of the mean and of the total."""
        return totals(self._now()[1])

    def confusions(self) -> list[tuple[Label, Label, float]]:
        """The true class, the label, and how many such errors are expected. The commonest come first."""
        return confusions(self._now()[1])

    def overruled_guesses(self, result: Result) -> dict[str, int]:
        """For each source of guesses, on how many rows the label is now another."""
        engine = self._now()[1]
        guesses, target = engine.pool.guesses, engine.pool.target
        differs = target.differ(result.labels[guesses.rows], target.column(guesses.answers, engine.state.classes))
        return {voter.labeller: int(differs[guesses.who == place].sum()) for place, voter in enumerate(guesses.voters)}

    def commit_audit_steps(self) -> None:
        """Start or end an audit now if one is due, for questions whose answers will come later."""
        self.record([])

    def audit(self, n: int | None = None) -> Step:
        self._journal.append(self._now()[1].auditor.requested(None if n is None else inputs.whole_number("n", n, 0)))
        engine = self._now()[1]
        if engine.auditor.found and engine.auditor.is_running:
            return engine.ask_audit(engine.auditor.found.audit.size or DEFAULT_SAMPLE)
        bound = engine.outcome().error_bound or 0
        return Step([], Verdict(True, "audit", f"The audit is complete: {self.in_words(bound)}.", bound))

    def result(self) -> Result:
        engine = self._now()[1]
        if engine.auditor.has_lapsed:
            self.notes.add("The audit's bound has lapsed, since rows that it covered have changed. Audit again.")
        self.note_odd_labels()
        result = result_of(engine, self._assembly.encoding, self._assembly.index)
        self._journal.keep()
        return result

    def review(self, n: int) -> Review:
        if not self.has_evidence:
            raise InputError("There is nothing to review yet. Answer some questions, or name old labels with --guess.")
        review = review_of(self._now()[1], inputs.whole_number("n", n, 0))
        self._journal.keep()
        return review

    def scores(self) -> Floats:
        return self._now()[1].scores()

    @property
    def is_audited(self) -> bool:
        return self._now()[1].auditor.found is not None

    def in_words(self, bound: int) -> str:
        return self._now()[1].auditor.in_words(bound)

    def note_odd_labels(self) -> None:
        self.notes.add(*self.target.notes(self.classes, self.n_brought + self.questions))

    def parse(self, text: str, insist: bool = False) -> Label:
        """What a person typed."""
        with self._journal.reading():
            met = self._journal.history.met
        return self.target.parse(str(self.renames.typed(text, met)), met, insist)

    def checked(self, value: Any) -> Label:
        known = self.classes
        label = self.renames.typed(as_label(value), known)
        if type(self._journal) is not Journal and label not in known and str(label) in known:
            return str(label)  # a job that was begun on a file has its classes as texts
        return self.target.check(label, known)

    def position(self, row: object) -> int:
        if isinstance(row, bool) or not isinstance(row, numbers.Integral) or not 0 <= int(row) < self.n_rows:
            raise InputError(f"Rows are named by position, from 0 to {self.n_rows - 1}; got {row!r}.")
        return int(row)

    def total_cost(self, result: Result, truth: Sequence[Label]) -> float | None:
        """What the answers and the wrong labels come to, where the truth is known."""
        if self.costs.label is None:
            return None
        table, rows = self._assembly.pool.cost_table, np.arange(self.n_rows)
        harm = self.target.differ(np.array(truth, dtype=object), result.labels).astype(float)
        if table is not None:
            harm = np.array([table[true][label] for true, label in zip(truth, result.labels, strict=True)])
        return round((result.spent or 0) + (self.costs.error or 0) * self.costs.harm(rows, harm), 9)

    @property
    def _has_promise(self) -> bool:
        return self._assembly.start.promise.max_error_rate is not None

    def _now(self) -> tuple[int, Engine]:
        event_id, assembly, standing = self._journal.standing()
        if self._latest is None or self._latest[0] != event_id:
            start = assembly.start
            self._latest = event_id, Engine(start.pool, start.goals, start.promise, standing)
        return self._latest
