"""The labels that follow from the answers, as class codes in the order in which they came."""

from __future__ import annotations

import bisect
import functools
import hashlib

import attrs
import numpy as np

from suffice.base.arrays import Ints
from suffice.targets.base import Label


@attrs.frozen
class Correction:
    """The label at `place` had the code `before` until there were `count` labels."""

    place: int
    before: int
    count: int


@attrs.frozen(eq=False)
class Labels:
    """`rounds` are the label counts at which the model refits; the first `n_brought` labels were brought."""

    rows: Ints
    codes: Ints
    classes: tuple[Label, ...]
    n_declared: int
    n_brought: int
    rounds: tuple[int, ...]
    corrections: tuple[Correction, ...] = ()

    @property
    def n_classes(self) -> int:
        # Undeclared classes leave room for one that has not been seen yet.
        return max(2, len(self.classes) + (self.n_declared == 0))

    @functools.cached_property
    def digest(self) -> bytes:
        sizes = np.array([self.n_classes, self.n_brought, self.rounds[-1]])
        numbers = np.concatenate([sizes, self.rows, self.codes]).astype("<i8")
        return hashlib.blake2b(numbers.tobytes(), digest_size=16).digest()

    def first(self, count: int) -> Labels:
        """The first `count` answers, as if the model had refitted on them."""
        codes = self.codes[:count]
        n_named = max(self.n_declared, int(codes.max(initial=-1)) + 1)
        rounds = (*self.rounds[: bisect.bisect_left(self.rounds, count)], count)
        n_brought = min(self.n_brought, count)
        named = self.classes[:n_named]
        return Labels(self.rows[:count], codes, named, self.n_declared, n_brought, rounds, self.corrections)

    def as_they_were(self, count: int) -> Labels:
        """The first `count` answers without the corrections that came later."""
        later = [each for each in reversed(self.corrections) if each.place < count < each.count]
        codes = self.codes.copy() if later else self.codes
        for correction in later:
            codes[correction.place] = correction.before
        return attrs.evolve(self, codes=codes).first(count)

    def extend(self, earlier: Labels) -> bool:
        """Whether these answers are `earlier` and more, with the same classes."""
        count = len(earlier.rows)
        return (
            count < len(self.rows)
            and earlier.n_classes == self.n_classes
            and earlier.rows.tobytes() == self.rows[:count].tobytes()
            and earlier.codes.tobytes() == self.codes[:count].tobytes()
        )
