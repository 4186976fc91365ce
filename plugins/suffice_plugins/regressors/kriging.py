"""Gaussian process regression with a fitted kernel."""

from typing import ClassVar

import attrs
import numpy as np

from suffice import Floats, Matrix, NumberState
from suffice_plugins._numerics.rows import evenly
from suffice_plugins._numerics.spaces import SPACES, Space
from suffice_plugins._settings import count, one_of
from suffice_plugins._values.scales import Scale
from suffice_plugins.regressors._evidence import fitted_settings, matern, noise_of
from suffice_plugins.regressors._fit import LazyRegression

_TUNED_ON = 350  # values at the most; a kernel has few numbers to learn
_RETUNING = 1.25  # the kernel is fitted anew when the values have grown by about this factor
_OUTLYING = 5.0  # a value that the others miss by so many times the usual is probably a slip
_FARTHEST_VALUE = 20.0  # standard deviations


@attrs.frozen
class Kriging:
    """A Gaussian process that learns how much each column matters. A value that fits no other counts for little.

    Args:
        space: `"plain"` takes the features and the values as they are. `"tamed"` pulls in the long tails of both.
        max_labels: With more values than this, it learns from a sample of them.
    """

    space: str = attrs.field(default="plain", validator=one_of(*SPACES))
    max_labels: int = attrs.field(default=1_200, validator=count(2))
    targets: ClassVar[tuple[str, ...]] = ("numbers",)

    def fit(self, state: NumberState) -> LazyRegression:
        space = Space.of(state, self.space)
        if len(np.unique(state.values)) < 2:
            return LazyRegression.constant(state, space)
        if len(state.values) > self.max_labels:
            state.note(
                f"Approximate: past {self.max_labels:,} values a kernel keeps that many (kriging's 'max_labels')."
            )
        scale, points, targets, noise = self._lessons(state, self.max_labels)
        settings = self._settings(state)
        stretch, signal = np.exp(settings[:-2]), float(np.exp(settings[-2]))
        centres = points * stretch
        root, weights, _ = _robust_solution(signal * matern(centres, centres), noise + noise_of(settings), targets)

        def outputs(points: Matrix) -> Floats:
            similarity = signal * matern(points * stretch, centres)
            explained = ((similarity @ root.T) ** 2).sum(axis=1)
            values, slopes = scale.back(similarity @ weights)
            return np.column_stack([values, (np.maximum(signal - explained, 0) + noise_of(settings)) * slopes**2])

        # The variance of each value, given all the others, is that of a row with no answer.
        left_out = float(np.median(1 / (root**2).sum(axis=0) - noise))
        return LazyRegression(space, outputs, max(0.0, 1 - noise_of(settings) / left_out))

    def _lessons(self, state: NumberState, most: int) -> tuple[Scale, Floats, Floats, Floats]:
        """The scale, and on it the points, their values and the noise that votes add."""
        some, scale = (
            evenly(len(state.values), most),
            (Scale.tamed if self.space == "tamed" else Scale.plain)(state.values),
        )
        targets = np.clip(scale.onto(state.values[some]), -_FARTHEST_VALUE, _FARTHEST_VALUE)
        points = Space.of(state, self.space).points[state.labelled[some]].astype(np.float64)
        return scale, points, targets, state.noise[some] / scale.back(targets)[1] ** 2

    def _settings(self, state: NumberState) -> Floats:
        n_values = len(state.values)
        size = n_values if n_values < 12 else int(_RETUNING ** int(np.log(n_values) / np.log(_RETUNING)))
        then = (
            state.imagine_values(state.labelled[:size], state.values[:size])
            if state.votes.voters
            else state.earlier(size)
        )

        def tuned() -> Floats:
            _, points, targets, _ = self._lessons(then, _TUNED_ON)
            spread = Space.of(state, self.space).total_variance
            settings = fitted_settings(points, targets, spread, None)
            centres = points * np.exp(settings[:-2])
            kernel = np.exp(settings[-2]) * matern(centres, centres)
            is_usual = _robust_solution(kernel, np.full(len(points), noise_of(settings)), targets)[2]
            return (
                settings if is_usual.all() else fitted_settings(points[is_usual], targets[is_usual], spread, settings)
            )

        return then.kept(repr(self), tuned)


def _robust_solution(kernel: Floats, noise: Floats, targets: Floats) -> tuple[Floats, Floats, np.ndarray]:
    """A root of the inverse covariance, the weights of the points, and which values were taken as they are."""
    from scipy import linalg

    def solved(noise: Floats) -> tuple[Floats, Floats]:
        root = linalg.lapack.dtrtri(linalg.cholesky(kernel + np.diag(noise), lower=True, check_finite=False), 1)[0]
        return root, root.T @ (root @ targets)

    root, weights = solved(noise)
    precision = (root**2).sum(axis=0)
    surprises = np.abs(weights) / np.sqrt(precision)  # of each value, given all the others
    is_usual = surprises <= _OUTLYING * max(np.quantile(surprises, 0.68), 1e-6)
    if is_usual.all():
        return root, weights, is_usual
    return *solved(noise + ~is_usual * (weights / precision) ** 2), is_usual
