"""The part of a state that needs no model: the pool, the prices and who has answered what."""

from functools import cached_property
from typing import Any

import attrs
import numpy as np

from suffice.base.arrays import UNKNOWN, Ints, Matrix, read_only
from suffice.engine.costs import Costs, coded_matrix
from suffice.engine.labels import Labels
from suffice.engine.pool import Pool
from suffice.targets.base import Label


class Facts:
    def __init__(self, pool: Pool, answers: Labels) -> None:
        self._pool = pool
        self._labels = answers

    @property
    def features(self) -> Matrix:
        """The rows as numbers: a float array or a CSR matrix."""
        return self._pool.features

    @property
    def data(self) -> Any:
        """The rows as the user gave them."""
        return self._pool.data

    @property
    def n_rows(self) -> int:
        """The size of the pool, labelled rows included."""
        return self._pool.n_rows

    @property
    def copy_groups(self) -> Ints:
        """A number for each row. Rows that share their answers have the same number."""
        return self._pool.groups if self._pool.shares_answers else np.arange(self.n_rows)

    @cached_property
    def costs(self) -> Costs:
        """The user's prices."""
        costs, table = self._pool.costs, self._pool.cost_table
        if table is None:
            return costs
        return attrs.evolve(costs, matrix=coded_matrix(table, self.classes, self.n_classes))

    @property
    def labelled(self) -> Ints:
        """The rows that have a label or a bought vote, in the order of their first. Brought labels come first."""
        return self._labels.distinct_rows

    @property
    def picked(self) -> Ints:
        """The labelled rows that a person picked by hand. They teach a model, but are no fair test of it."""
        return self._labels.picked

    @cached_property
    def unlabelled(self) -> Ints:
        """The rows without an answer, in rising order."""
        return read_only(np.delete(np.arange(self.n_rows), self.labelled))

    @cached_property
    def settled(self) -> Ints:
        """The class code of every row whose label was brought or comes from a trusted labeller, and otherwise -1."""
        return self._labels.settled(self.n_rows)

    @cached_property
    def unsettled(self) -> Ints:
        """The rows whose label may be wrong, in rising order."""
        return read_only(np.flatnonzero(self.settled == UNKNOWN)) if self._labels.has_votes else self.unlabelled

    @property
    def classes(self) -> tuple[Label, ...]:
        """The user's value for each class code."""
        return self._labels.classes

    @property
    def n_classes(self) -> int:
        """At least 2. Unless the user declared the classes, the last code stands for one not yet seen."""
        return self._labels.n_classes

    @property
    def questions(self) -> int:
        """How many answers were bought."""
        return len(self._labels.rows) - self._labels.n_brought

    @property
    def rounds(self) -> tuple[int, ...]:
        """The lengths of `labelled` at which the model was refitted. `fit` belongs to the last."""
        return self._labels.distinct_rounds

    @property
    def round_size(self) -> int:
        """How many answers this fit is planned to serve."""
        return self._pool.setup.refit.next_refit(self._labels.rounds[-1]) - self._labels.rounds[-1]

    @property
    def left_in_round(self) -> int:
        """How many of those are still to come."""
        return self._labels.rounds[-1] + self.round_size - len(self._labels.rows)
