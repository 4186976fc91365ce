"""Has an oracle guess the label of every row, into the job."""

import contextlib
from collections.abc import Iterator

import attrs

from suffice import Vote
from suffice.api.machines import Machine, questions_on
from suffice.api.oracle import OUTAGE
from suffice.base.errors import InputError
from suffice.base.progress import counter, remark
from suffice.files.job import FileJob
from suffice.targets.base import as_label


@attrs.frozen
class Guessing:
    job: FileJob
    machine: Machine
    rows: list[int]  # those that have no reply yet
    only_repeats: bool  # all of them were refused before, by an oracle that has guessed others

    @staticmethod
    def of(job: FileJob, spec: object, most_calls: int | None, again: bool) -> "Guessing":
        pile = job.pile
        data, classes = pile.data_and_options(None)[0], job.target.choices(job.classes)
        if not job.has_classes:
            raise InputError("A model can guess only classes. To use its numbers, put them in a column for --guess.")
        if len(classes) < 2:
            raise InputError("The model needs the classes to choose from. Name them with --classes.")
        named = pile.settings.get("kinds", {})
        hidden = [name for name in data if str(name).casefold() == "label" and name not in named]
        for name in hidden:
            remark(f"The column {name!r} is not sent, since it may hold the answer. To send it: --kind {name}=text")
        machine = Machine(spec, questions_on(data.drop(columns=hidden), classes, pile.table.cells), most_calls)
        replies = job.guesses_of(machine.name)
        guessed = {row for row, (label, _) in replies.items() if label is not None}
        rows = [row for row in range(job.n_rows) if row not in (guessed if again else replies)]
        return Guessing(job, machine, rows, only_repeats=bool(guessed) and len(replies) == job.n_rows)

    @contextlib.contextmanager
    def _telling_others(self) -> Iterator[None]:
        """A page that is open takes the new guesses in once the run has ended."""
        before = len(self.job.store.lines(kinds=["guess"]))
        try:
            yield
        finally:
            if len(self.job.store.lines(kinds=["guess"])) > before:
                self.job.configure({"guess_runs": self.job.settings.get("guess_runs", 0) + 1})

    def run(self) -> tuple[int, int]:
        """Returns how many replies were stored, and how many of them are guesses."""
        job, machine, n_stored, n_guessed = self.job, self.machine, 0, 0
        with counter("Guessing", len(self.rows), "row") as bar, self._telling_others():
            for row, reply in machine.replies(self.rows):
                vote = reply if isinstance(reply, Vote) else Vote(reply)
                said = as_label(vote.label)
                label = None if said is None else job.target.guess(said, job.classes)
                if said is not None and label not in job.classes:
                    label = None
                    machine.meter.no_answer("named no class", f"One reply was {said!r:.200}.")
                job.store_guess(machine.name, row, label, vote.confidence)
                n_stored, n_guessed = n_stored + 1, n_guessed + (label is not None)
                bar.update()
                if n_stored == OUTAGE and not n_guessed and not self.only_repeats:
                    machine.meter.end()
        has_tried = n_stored or machine.meter.calls or machine.failure
        if has_tried and not n_guessed and not (self.only_repeats and n_stored == len(self.rows)):
            fix = (
                "Once the cause is mended, --again asks about those rows too." if n_stored else "Run this again later."
            )
            raise InputError(f"{machine.in_vain()} {fix}")
        return n_stored, n_guessed
