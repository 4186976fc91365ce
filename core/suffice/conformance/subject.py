"""The component under test, and small loops to try it in."""

import functools
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs
import numpy as np
import pandas as pd

from suffice.base.arrays import Floats
from suffice.base.errors import InputError
from suffice.base.progress import quiet
from suffice.engine.setup import Kind
from suffice.engine.values import AuditStatus
from suffice.job.job import Reply
from suffice.job.labellers import Labeller
from suffice.job.probe import Probe
from suffice.registry.components import build
from suffice.registry.config import preset_names, resolve
from suffice.registry.discovery import Registration, Registry

N_ROWS = 24
TRUTH = np.arange(N_ROWS) % 2
POINTS = np.random.default_rng(0).normal(size=(N_ROWS, 3)) + TRUTH[:, None]
SOME = range(8)
CROWD = Labeller("crowd", trusted=False, repeats=9)


@attrs.define(eq=False, slots=False)
class Subject:
    registry: Registry
    registration: Registration
    settings: Mapping[str, Any] | None = None

    def __str__(self) -> str:
        return f"{self.kind} {self.registration.name}"

    @property
    def kind(self) -> Kind:
        return self.registration.kind

    @functools.cached_property
    def spec(self) -> dict[str, Any]:
        """A class whose settings have no defaults offers `example_settings(n_rows, folder)`."""
        settings = self.settings
        example = getattr(self.registration.factory, "example_settings", None)
        if settings is None and example is not None:
            self._folder = tempfile.TemporaryDirectory()
            settings = example(N_ROWS, Path(self._folder.name))
        return {"name": self.registry.name_of(self.registration), **(settings or {})}

    def make(self) -> Any:
        return build(self.registry, self.kind, self.spec)

    def job(self, component: Any, known: Sequence[int] = SOME, data: Any = POINTS, **options: Any) -> Probe:
        """The component in the first preset that it accepts, simplest first."""
        labels = [int(label) if row in known else None for row, label in enumerate(TRUTH)]
        changes = options.pop("changes", {})
        refusals = []
        votes = list[int | None]()
        own = {"stop": [component]} if self.kind == "stopping" else {"stop": [], self.kind: component}
        if self.kind == "consensus":  # the known rows get a vote each, and some rows a guess
            guesses = [int(TRUTH[row]) if row in known or (known and row % 6 == 4) else None for row in range(N_ROWS)]
            options = {"guesses": guesses, "labellers": CROWD, **options}
            votes = labels
            labels = [None] * N_ROWS
        for preset in dict.fromkeys([getattr(component, "preset", None) or self._presets[0], *self._presets]):
            config = {"preset": preset, "refit": 1, **own, **changes}
            try:
                with quiet():
                    job = Probe(data, labels=labels, config=config, label_cost=1, error_cost=5, **options)
            except InputError as error:
                refusals.append(error)
                continue
            job.record([Reply(row, label, CROWD.name) for row, label in enumerate(votes) if label is not None])
            return job
        raise refusals[0]

    def output(self, job: Probe) -> Floats:
        """What the component says in that loop, as numbers."""
        state = job.state
        with quiet():
            if self.kind == "stopping":
                verdict = job.judge([int(state.unlabelled[0])])
                return np.array([verdict.stop, verdict.value or 0.0])
            if self.kind == "audit":
                policy = self.make()
                running = AuditStatus(4, 0.02, 0.03, 21, 5, 4, 12.8, 3)
                return np.array([policy.is_due(state, AuditStatus(4, 0.05)), policy.is_hopeless(state, running)], float)
            if self.kind == "utility":
                return job.scores()[state.unlabelled]
            return np.array(state.probabilities() if self.kind in ("estimator", "consensus") else state.fit.scores)

    def encode(self, component: Any) -> tuple[Any, Any, Any]:
        """The data that was passed, a copy from before, and what came back: for a mixed table, or else numbers."""
        table = pd.DataFrame(POINTS, columns=["a", "b", "c"]).assign(
            colour=np.array(["red", "blue", None])[np.arange(N_ROWS) % 3],
            note=[f"this is note number {row}" for row in range(N_ROWS)],
        )
        table.loc[5, "a"] = np.nan
        before = table.copy()
        try:
            return table, before, component.encode(table)
        except InputError:
            points = POINTS.copy()
            return points, POINTS, component.encode(points)

    @functools.cached_property
    def _presets(self) -> list[str]:
        return sorted(preset_names(), key=lambda name: len(repr(resolve(name, self.registry).table["classifier"])))


def subjects_named(name: str, settings: Mapping[str, Any] | None) -> list[Subject]:
    registry = Registry()
    names = {each: (each.name, f"{each.package}:{each.name}") for each in registry.components}
    found = [each for each in names if name in names[each]] or [
        each for each in names if each.package == name.replace("_", "-")
    ]
    if not found:
        raise registry.not_found("component", name, [each.name for each in names])
    return [Subject(registry, each, settings) for each in found]


def same(one: Floats, other: Floats, tolerance: float = 1e-6) -> bool:
    return np.shape(one) == np.shape(other) and bool(np.allclose(one, other, rtol=tolerance, atol=tolerance / 100))


def expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise AssertionError(otherwise)
