"""Gaussian process regression with a fitted kernel."""

from typing import ClassVar

import attrs
import numpy as np

from suffice import Floats, Matrix, NumberState
from suffice_plugins._numerics.distances import FARTHEST, squared_distances
from suffice_plugins._numerics.rows import evenly
from suffice_plugins._numerics.spaces import SPACES, Space
from suffice_plugins._settings import count, one_of
from suffice_plugins.auto.numbers.fit import LazyRegression
from suffice_plugins.auto.numbers.scales import Scale

_TUNED_ON = 350  # values at the most; a kernel has few numbers to learn
_RETUNING = 1.25  # the kernel is fitted anew when the values have grown by about this factor
_OUTLYING = 5.0  # a value that the others miss by so many times the usual is probably a slip
_FARTHEST_VALUE = 20.0  # standard deviations
_STEPS = 30
_STARTS = (0.0, 1.3)
_MOST_OWN_LENGTHS = 60  # with more columns, they are components or words, and the lengths keep closer to their mean
# The priors of the logarithms of a column's weight, the signal's variance and the noise's: a mean and a deviation.
_WEIGHT_PRIOR = (-0.5, 1.7)
_SIGNAL_PRIOR = (0.5, 1.5)
_NOISE_PRIOR = (-3.0, 2.5)
_LEAST_NOISE = 1e-5  # it keeps the matrix well conditioned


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
        scale, points, targets, noise = self._training_rows(state, self.max_labels)
        settings = self._settings(state)
        stretch = np.exp(settings[:-2])
        signal = float(np.exp(settings[-2]))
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

    def _training_rows(self, state: NumberState, most: int) -> tuple[Scale, Floats, Floats, Floats]:
        """The scale, and on it the points, their values and the noise that votes add."""
        some = evenly(len(state.values), most)
        scale = (Scale.tamed if self.space == "tamed" else Scale.plain)(state.values)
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
            _, points, targets, _ = self._training_rows(then, _TUNED_ON)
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


def matern(left: Matrix, right: Matrix) -> Matrix:
    """Of smoothness 5/2, between points whose columns have been weighted."""
    distances = np.minimum(np.sqrt(squared_distances(left, right)), FARTHEST)
    return (1 + distances + distances**2 / 3) * np.exp(-distances)


def fitted_settings(points: Floats, targets: Floats, total_variance: float, start: Floats | None) -> Floats:
    """The logarithms of each column's weight, then of the variances of the signal and of the noise."""
    from scipy import linalg, optimize

    width = points.shape[1]
    centre = _WEIGHT_PRIOR[0] + 0.5 * np.log(3 / total_variance)
    means = np.r_[np.full(width, centre), _SIGNAL_PRIOR[0], _NOISE_PRIOR[0]]
    own = _WEIGHT_PRIOR[1] if width <= _MOST_OWN_LENGTHS else _WEIGHT_PRIOR[1] / 4

    def loss(settings: Floats) -> tuple[float, Floats]:
        scaled = points * np.exp(settings[:-2])
        signal, noise = np.exp(settings[-2:])
        distances = np.sqrt(squared_distances(scaled, scaled))
        decay = signal * np.exp(-np.minimum(distances, FARTHEST))
        kernel = (1 + distances + distances**2 / 3) * decay
        factor = linalg.cho_factor(kernel + (noise + _LEAST_NOISE) * np.eye(len(points)), check_finite=False)
        inverse = linalg.cho_solve(factor, np.eye(len(points)), check_finite=False)
        weights = inverse @ targets
        slope = inverse - np.outer(weights, weights)  # twice the derivative by the kernel
        pull = slope * decay * (1 + distances) / 3
        by_weights = (scaled * (pull @ scaled)).sum(axis=0) - pull.sum(axis=1) @ scaled**2
        gradient = np.r_[by_weights, (slope * kernel).sum() / 2, noise * np.trace(slope) / 2]
        # The columns' weights may move together more freely than apart.
        offsets = settings - means
        shared = (settings - means)[:-2].mean()
        pulls = np.r_[
            (offsets[:-2] - shared) / own**2 + shared / (width * _WEIGHT_PRIOR[1] ** 2),
            offsets[-2:] / np.array([_SIGNAL_PRIOR[1], _NOISE_PRIOR[1]]) ** 2,
        ]
        total = float(targets @ weights / 2 + np.log(np.diag(factor[0])).sum() + offsets @ pulls / 2)
        return total / len(points), (gradient + pulls) / len(points)  # or the first step would leap to the bounds

    bounds = [(centre - 8, centre + 6)] * width + [(-5, 6), (-12, 2)]
    options = {"maxfun": _STEPS, "ftol": 1e-5}
    # From long lengths the search can end at "it is all noise", and from short ones at "nothing is alike".
    starts = [means + np.r_[np.full(width, shift), 0, 0] for shift in _STARTS] if start is None else [start]
    found = (optimize.minimize(loss, each, jac=True, bounds=bounds, options=options) for each in starts)
    return np.asarray(min(found, key=lambda each: each.fun).x)


def noise_of(settings: Floats) -> float:
    return float(np.exp(settings[-1]) + _LEAST_NOISE)
