"""A Matérn kernel with a length for each column, fitted by the marginal likelihood."""

import numpy as np

from suffice import Floats, Matrix
from suffice_plugins._numerics.distances import FARTHEST, squared_distances

_STEPS, _STARTS = 30, (0.0, 1.3)
_MOST_OWN_LENGTHS = 60  # with more columns, they are components or words, and the lengths keep closer to their mean
# The priors of the logarithms of a column's weight, the signal's variance and the noise's: a mean and a deviation.
_WEIGHT_PRIOR, _SIGNAL_PRIOR, _NOISE_PRIOR = (-0.5, 1.7), (0.5, 1.5), (-3.0, 2.5)
_LEAST_NOISE = 1e-5  # it keeps the matrix well conditioned


def matern(left: Matrix, right: Matrix) -> Matrix:
    """Of smoothness 5/2, between points whose columns have been weighted."""
    distances = np.minimum(np.sqrt(squared_distances(left, right)), FARTHEST)
    return (1 + distances + distances**2 / 3) * np.exp(-distances)


def fitted_settings(points: Floats, targets: Floats, total_variance: float, start: Floats | None) -> Floats:
    """The logarithms of each column's weight, then of the variances of the signal and of the noise."""
    from scipy import linalg, optimize

    width, centre = points.shape[1], _WEIGHT_PRIOR[0] + 0.5 * np.log(3 / total_variance)
    means = np.r_[np.full(width, centre), _SIGNAL_PRIOR[0], _NOISE_PRIOR[0]]
    own = _WEIGHT_PRIOR[1] if width <= _MOST_OWN_LENGTHS else _WEIGHT_PRIOR[1] / 4

    def loss(settings: Floats) -> tuple[float, Floats]:
        scaled, (signal, noise) = points * np.exp(settings[:-2]), np.exp(settings[-2:])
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
        offsets, shared = settings - means, (settings - means)[:-2].mean()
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
