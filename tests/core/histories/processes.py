"""A job as one process has it, with the page's own actions. It runs here, or in a process of its own."""

import logging
import multiprocessing
import tempfile
import traceback
from pathlib import Path

import pandas as pd

from suffice.base.errors import SufficeError
from suffice.base.progress import LOGGER, quiet
from suffice.files.export import export
from suffice.files.opening import open_job
from suffice.files.sheet_import import import_sheet
from suffice.files.sheets import write_batch
from suffice.team.invitations import Colleagues
from suffice.web.guard import RefusedError
from suffice.web.labeller_actions import LabellerActions, Tab
from suffice.web.owner_actions import OwnerActions
from suffice.web.routes import for_everyone, for_the_owner


class Refused(Exception):
    """The product said no, on purpose."""


class Local:
    actions = None

    def call(self, method, *arguments, **keywords):
        try:
            with quiet():
                return getattr(self, method)(*arguments, **keywords)
        except (SufficeError, RefusedError) as error:
            raise Refused(type(error).__name__, str(error)) from None

    def start(self, path, settings):
        self.stop()
        self.job = open_job(path, None, settings, create=True)
        self.actions = LabellerActions(self.job, Colleagues(self.job.path))
        self.routes = for_everyone(self.actions) | for_the_owner(self.actions, OwnerActions(self.actions))

    def stop(self):
        if self.actions:
            self.actions.fitter.close()
            with self.actions.fitter.borrowed():
                self.actions.team.close()
                self.job.store.close()
        self.actions = None

    kill = stop

    def act(self, action, tab, colleague, **body):
        return self.routes[action](Tab(tab, colleague), body)

    def view(self, tab, colleague):
        """Once the model has caught up, so that a history is the same each time."""
        self.actions.fitter.catch_up(self.actions.person(colleague), None)
        return self.actions.view(Tab(tab, colleague))

    def configure(self, settings):
        self.job.configure(settings)

    def write_sheet(self, path, n, by):
        with self.actions.fitter.borrowed() as job:
            return len(write_batch(job, n, path, by)[0].rows)

    def take_sheet(self, path):
        with self.actions.fitter.borrowed() as job:
            return import_sheet(job, path)

    def trusted(self):
        return {name: self.job.roster.terms(name).trusted for name in ("boss", "clerk", "temp")}

    def steps(self):
        """The answers and skips in force, each as the row's name, its author and its label. The earliest come first."""
        job = self.job
        with job.reading():
            names = job.source_file.table.cells["name"].tolist()
            authors = {line.id: job.author_of(line) for line in job.store.lines(kinds=["answer", "skip"])}
            return [(names[row], authors[key], label) for key, row, label in job.steps()][::-1]

    def glance(self):
        """The latest audit, and the bound from it that the page shows before the model has caught up."""
        with self.job.reading():
            figures = self.actions.fitter.present_figures()
            return self._audit(), figures.n_checked and figures.bound

    def catch_up(self):
        """Returns what went wrong, as the page would say it."""
        self.actions.fitter.catch_up(self.job.owner, None, with_figures=True)
        return self.actions.fitter.error and repr(self.actions.fitter.error)

    def _audit(self):
        return max((line.id for line in self.job.store.lines(kinds=["freeze"])), default=None)

    def facts(self):
        job, fitter = self.job, self.actions.fitter
        fitter.settle()
        with fitter.borrowed(), tempfile.TemporaryDirectory() as folder:
            result, _ = export(job, out := Path(folder, "out.jsonl"))
            return {
                "settings": dict(job.settings),
                "trusted": self.trusted(),
                "classes": set(job.classes),
                "steps": self.steps(),
                "export": pd.read_json(out, lines=True, dtype=False).set_index("name"),
                "audit": self._audit(),
                "spent": result.spent,
                "bound": result.error_bound,
                "words": job.in_words(result.error_bound) if job.is_audited else None,
                # With few rows left, a bound needs no audit: it counts them all.
                "count": None if job.is_audited else job.in_words(int((~result.known).sum())),
                "shown": fitter.present_figures().bound,
                "message": fitter.advice(job.owner).verdict.message,
            }


class Remote:
    _context = multiprocessing.get_context("forkserver")
    _context.set_forkserver_preload([__name__, "sklearn.linear_model", "sklearn.ensemble"])
    _process = None

    def call(self, method, *arguments, **keywords):
        if method == "kill":
            return self._kill()
        if self._process is None:
            self._pipe, other_end = self._context.Pipe()
            self._process = self._context.Process(target=_serve, args=(other_end,), daemon=True)
            self._process.start()
            other_end.close()
        self._pipe.send((method, arguments, keywords))
        assert self._pipe.poll(300), f"{method} hangs"
        reply, error = self._pipe.recv()
        if error:
            raise error
        return reply

    def _kill(self):
        if self._process is not None:
            self._process.kill()
            self._process.join()
            self._pipe.close()
        self._process = None


def _serve(pipe):
    LOGGER.setLevel(logging.ERROR)
    local = Local()
    while True:
        try:
            method, arguments, keywords = pipe.recv()
        except EOFError:
            return
        try:
            pipe.send((local.call(method, *arguments, **keywords), None))
        except Refused as refusal:
            pipe.send((None, refusal))
        except Exception:
            pipe.send((None, AssertionError(traceback.format_exc())))
