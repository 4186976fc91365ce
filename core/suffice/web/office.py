"""What only the job's owner can do. It may wait for the model."""

import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs

from suffice.api.job import Reply
from suffice.base.errors import InputError
from suffice.files import renaming
from suffice.files.browsing import Browser, Query
from suffice.files.export import export
from suffice.files.people import people_of
from suffice.files.report import report_html
from suffice.web import classes, rows
from suffice.web.desk import GOALS, Desk

_REVIEW_PATIENCE_SECONDS = 0.3


class Office:
    def __init__(self, desk: Desk) -> None:
        self._desk, self._planner, self._team = desk, desk.planner, desk.team
        self._browser = Browser(desk.job.pile)

    def audit(self, size: int | None) -> None:
        if not self._desk.job.roster.terms(self._desk.owner).trusted:
            raise InputError("An audit needs a trusted labeller, since votes prove nothing.")
        with self._planner.borrowed(changes_it=True) as job:
            job.audit(size)
        self._desk.clear_seats()

    def configure(self, given: Mapping[str, Any]) -> None:
        """A setting that is left out stays as it is, and None drops it."""
        changes = {key: given[key] for key in (*GOALS, "tolerance") if key in given}
        with self._planner.borrowed(changes_it=True) as job:
            if not changes.get("tolerance", job.pile.settings.get("tolerance")):
                names, answered = job.target.choices(job.classes), {*job.labels.values(), *job.answered().values()}
                changes["classes"] = classes.checked_list(given.get("classes", names), names, set(map(str, answered)))
            self._planner.job = job.reconfigured(changes)

    def rename(self, old: str, new: str) -> None:
        with self._planner.borrowed(changes_it=True) as job:
            renaming.rename(job, old, new)

    def undo_rename(self) -> None:
        with self._planner.borrowed(changes_it=True) as job:
            renaming.undo_rename(job)

    def exported(self, suffix: str) -> tuple[str, bytes, int]:
        """A name for the download, its content, and how many cells were guarded."""
        with tempfile.TemporaryDirectory() as folder, self._planner.borrowed() as job:
            stem, path = job.pile.path.name.partition(".")[0], Path(folder, f"labelled.{suffix}")
            if suffix == "html":
                return f"{stem}-report.html", report_html(job).encode("utf-8", "replace"), 0
            guarded = export(job, path)[1]
            return f"{stem}-{path.name}", path.read_bytes(), guarded

    def review(self, query: Query) -> dict[str, Any]:
        job = self._desk.job
        self._planner.catch_up(self._desk.owner, None if job.listing is None else _REVIEW_PATIENCE_SECONDS, True)
        if job.listing is None:
            raise InputError(f"The model has no labels to show. {self._planner.error or 'Try again in a moment.'}")
        page = self._browser.page(job, job.listing, query)
        lines = [{**attrs.asdict(line), **rows.shown(job, line.row, briefly=True)} for line in page.lines]
        return attrs.asdict(page) | {"lines": lines}

    def mend(self, row_id: str, text: str, insist: bool) -> dict[str, Any]:
        job, owner = self._desk.job, self._desk.owner
        row, label = rows.position(job, row_id), classes.meant(job, text, insist, may_add=False)
        job.record([Reply(row, job.checked(label), owner, is_prompted=True, is_picked=True)], "page review", True)
        self._planner.catch_up(owner, 0)
        return {"label": job.target.show(label), "source": "given" if job.roster.terms(owner).trusted else "votes"}

    def people(self) -> dict[str, Any]:
        with self._planner.borrowed() as job:
            return attrs.asdict(people_of(job, job.result()))

    def invitations(self) -> dict[str, Any]:
        address = self._team.address
        return {"names": self._team.invitations.names, "is_local": address.is_local and not address.public_url}

    def invite(self, name: str) -> dict[str, Any]:
        link = self._team.invite(name)
        return self.invitations() | {"link": link}

    def revoke(self, name: str) -> dict[str, Any]:
        self._team.revoke(name)
        self._desk.clear_seats(name)
        return self.invitations()

    def instruct(self, text: object, lines: object) -> None:
        if not isinstance(lines, dict) or not all(isinstance(each, str) for each in (text, *lines.values())):
            raise InputError("The instructions must be texts.")
        self._team.instruct(str(text), lines, self._desk.job.last_event)
