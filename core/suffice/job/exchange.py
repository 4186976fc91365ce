"""Puts a loop's questions to functions, and sees to it that no stray reply becomes a class unnoticed."""

import collections
import contextlib
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from typing import Any

import attrs

from suffice.analysis.result import Result
from suffice.base.errors import ConflictError, InputError, SufficeError, listing
from suffice.base.labels import Label, as_label
from suffice.engine.roster import UNNAMED
from suffice.engine.target import Fate
from suffice.job.job import Job
from suffice.job.labellers import Labeller, as_vote
from suffice.job.oracles import OracleRunner, questions_on, unanswered, usage

Oracles = Callable[[int], Any] | list[Labeller]

# So many rows in a row without an answer mean that the oracle is down, not that the rows are hard.
OUTAGE = 50
_FATES = {
    "matched": "differed from a class only in spelling, and count as that class",
    "set aside": "{misfit}, so their rows were skipped",
    "new": "were outside the declared classes, and became new classes",
}


def run(job: Job, oracles: Oracles, after_each: Callable[[], object] = lambda: None) -> Result:
    """Ask and tell until the advice is to stop."""
    if isinstance(oracles, list):
        exchanges = {each.name: _Exchange.of(job, each) for each in oracles}
    else:
        exchanges = {UNNAMED: _Exchange(job, UNNAMED, oracles)}
    largest_batch = max(exchange.batch or 1 for exchange in exchanges.values())
    n_before = job.questions
    try:
        while not (
            down := next((exchange for exchange in exchanges.values() if len(exchange.unanswered) >= OUTAGE), None)
        ):
            seen = job.last_event
            step = job.ask(largest_batch)
            exchange = exchanges[step.by or next(iter(exchanges))]
            if step.verdict.reason == "skipped" and any([each.reopen() for each in exchanges.values()]):  # noqa: C419
                continue
            if step.verdict.stop:
                break
            exchange.ask(step.rows[: exchange.batch or 1], seen, after_each)
        for exchange in exchanges.values():
            exchange.report()
            if job.questions == n_before:
                exchange.refuse_a_run_in_vain()
        return job.result() if down is None else down.after_outage()
    except BaseException as error:
        paid_for = {row: reply for exchange in exchanges.values() for row, reply in exchange.unstored.items()}
        with contextlib.suppress(SufficeError):  # the job file may be what failed
            paid_for = job.answered() | paid_for
        vars(error)["answers"] = paid_for
        error.add_note(f"suffice: this exception's .answers has what was answered ({len(paid_for):,}).")
        raise
    finally:
        with contextlib.suppress(SufficeError):
            for exchange in exchanges.values():
                exchange.release_postponed()


@attrs.define
class _Exchange:
    """The exchange with one oracle during one call. `unanswered` are the latest rows in a row that got no answer."""

    job: Job
    name: str
    oracle: Callable[[Any], Any] | OracleRunner
    batch: int | None = None
    unanswered: list[int] = attrs.field(factory=list)
    unstored: dict[int, Any] = attrs.field(factory=dict)
    _put: set[int] = attrs.field(factory=set)
    _postponed: set[int] = attrs.field(factory=set)  # skipped only for the length of this call
    _odd_replies: dict[Fate, collections.Counter[Label]] = attrs.field(
        factory=lambda: collections.defaultdict(collections.Counter)
    )

    @staticmethod
    def of(job: Job, labeller: Labeller) -> "_Exchange":
        if callable(labeller.oracle):
            return _Exchange(job, labeller.name, labeller.oracle, labeller.batch)
        runner = OracleRunner(labeller.oracle, questions_on(job.data, job.target.choices(job.target.declared)))
        return _Exchange(job, labeller.name, runner, labeller.batch or runner.workers)

    def ask(self, rows: list[int], seen: int, after_each: Callable[[], object]) -> None:
        """Every usable reply is stored before a fault of the oracle, or of another reply, comes out."""
        self._put.update(rows)
        refusals = []
        for row, reply in self._replies(rows):
            self.unstored[row] = reply
            try:
                self._store(row, reply, seen)
            except ConflictError:
                self.job.notes.add(f"Where someone answered a row before the {self._title} did, their answer stays.")
            except InputError as error:
                refusals.append(error)
                continue
            del self.unstored[row]
            after_each()
        if refusals:
            raise refusals[0]

    def reopen(self) -> bool:
        """Take back the skips of earlier calls, and say whether there were any."""
        if earlier := set(self.job.declined(self.name)) - self._put:
            self.job.ask_again(earlier, self.name)
        return bool(earlier)

    def release_postponed(self) -> None:
        if self._postponed:
            self.job.ask_again(self._postponed, self.name)

    def refuse_a_run_in_vain(self) -> None:
        """In a job that has answers, the rows that are left may be just those that a server refuses."""
        if isinstance(self.oracle, OracleRunner) and self._put and (self.oracle.failure or not self.job.questions):
            raise self.oracle.in_vain()

    def after_outage(self) -> Result:
        self.job.notes.add(
            f"The {self._title} gave no answer {OUTAGE} times in a row, so the call ended. With a job, the same call "
            "goes on and asks about those rows again."
        )
        result = attrs.evolve(self.job.result(), stop_reason="skipped")
        self.job.ask_again(self.unanswered, self.name)
        return result

    def report(self) -> None:
        if isinstance(self.oracle, OracleRunner):
            self.job.notes.add(f"The {self._title}: {usage(self.oracle.meter)} {unanswered(self.oracle.meter)}".strip())
        for fate, replies in self._odd_replies.items():
            examples = listing((f"{each!r:.80}" for each in replies), 5)
            what = _FATES[fate].format(misfit=self.job.target.past_misfit)
            self.job.notes.add(note := f"{replies.total():,} of the {self._title}'s replies {what}: {examples}.")
            if fate != "matched":
                warnings.warn(note, UserWarning, stacklevel=5)

    @property
    def _title(self) -> str:
        return f"labeller {self.name}" if self.name else "oracle"

    def _replies(self, rows: list[int]) -> Iterator[tuple[int, Any]]:
        if isinstance(self.oracle, OracleRunner):
            left = set(rows)
            for row, reply in self.oracle.replies(rows):
                left.remove(row)
                yield row, reply
            self._postponed |= left
            yield from ((row, None) for row in rows if row in left)
        elif self.batch is None:
            yield rows[0], self.oracle(rows[0])
        else:
            yield from self._batch_replies(rows, self.oracle(list(rows)))

    def _batch_replies(self, rows: list[int], replies: Any) -> Iterator[tuple[int, Any]]:
        is_list = isinstance(replies, Iterable) and not isinstance(replies, str | Mapping)
        count = len(replies) if isinstance(replies, Sized) else 0
        if is_list and count == len(rows):
            self.unstored |= dict(zip(rows, replies, strict=True))  # they are paid for, whatever happens next
            yield from zip(rows, replies, strict=True)
        elif is_list and not isinstance(replies, Sized):
            for row, reply in zip(rows, replies, strict=False):
                count += 1
                yield row, reply
        if not is_list or count != len(rows):
            got = f"{count:,} replies" if is_list else f"a {type(replies).__name__}"
            error = InputError(
                f"The {self._title} returned {got} for {len(rows):,} rows. Return a list with one entry for each row, "
                "None for no answer. This error's .rows and .replies have both."
            )
            vars(error).update(rows=rows, replies=replies)
            raise error

    def _store(self, row: int, reply: Any, seen: int) -> None:
        job = self.job
        vote = as_vote(reply)
        said = as_label(vote.label)
        label, fate = (
            (None, "taken") if said is None else job.target.reply(job.renames.typed(said, job.classes), job.classes)
        )
        if fate == "new" and self.name != UNNAMED:
            label = None
            fate = "set aside"
        if fate != "taken" and not (
            fate == "matched" and isinstance(self.oracle, OracleRunner)
        ):  # it can reply only texts
            self._odd_replies[fate][said] += 1
        if label is not None:
            job.tell(row, attrs.evolve(vote, label=label), self.name, seen)
            self.unanswered = []
            return
        job.skip(row, self.name, is_final=True)
        if not job.has_answered(row, self.name):  # a crowd that has run out of members for a row is not down
            self.unanswered.append(row)
