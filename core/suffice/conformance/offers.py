"""Checks that what a fit offers agrees with its scores and its futures."""

import numpy as np

from suffice import fits
from suffice.conformance.subject import N_ROWS, Subject, expect, same
from suffice.fits import offers


def fit_offers(subject: Subject) -> None:
    """Make each optional member of the fit do what its protocol in suffice.fits says, or leave it out."""
    state = subject.job(subject.make(), classes=[0, 1]).state
    fit = state.fit
    rows = state.unlabelled[:3]
    everyone = np.arange(N_ROWS)
    scores = fit.scores
    if offers(fit, fits.RowWise):
        expect(same(fit.at(rows[::-1]), scores[rows[::-1]], 1e-4), "at(rows) is not scores[rows].")
    if offers(fit, fits.ForQuestions):
        asked = fit.for_questions.scores
        expect(asked.shape == scores.shape and np.isfinite(asked).all(), "for_questions has a wrong shape or NaN.")
    if offers(fit, fits.WithErrorSpread):
        factors = fit.error_factors
        expect(
            factors.ndim == 1 and len(factors) and (factors >= 0).all(), "error_factors are no numbers of 0 or more."
        )
    if offers(fit, fits.WithVariance):
        expect(
            fit.variance.shape == (N_ROWS,) and (fit.variance >= 0).all(), "variance is no number of 0 or more a row."
        )
    if offers(fit, fits.WithKernel):
        distances = ((state.features[rows, None] - state.features) ** 2).sum(axis=2)
        expect(
            same(fit.kernel.rows(rows, everyone), np.exp(-fit.kernel.gamma * distances)), "kernel is no such kernel."
        )
    if offers(fit, fits.WithModel):
        expect(len(fit.feature_model.predict(state.features)) == N_ROWS, "feature_model does not take the features.")
    if not any(callable(getattr(fit, name, None)) for name in ("reach", "neighbours", "covariance")):
        return

    futures = [
        [state.imagine(np.append(state.labelled, row), np.append(state.answers, label)) for label in (0, 1)]
        for row in rows
    ]
    changes = np.array([[future.fit.scores - scores for future in pair] for pair in futures])
    if callable(getattr(fit, "reach", None)):
        expect(offers(fit, fits.Factorising), "reach needs step_sizes.")
    if offers(fit, fits.Factorising):
        found = fit.reach(state)[rows, None] * fit.step_sizes(rows)
        expect(
            same(found, np.abs(changes).mean(axis=(2, 3))), "reach times step_sizes is not the change of the scores."
        )
    if offers(fit, fits.WithNeighbours):
        near, similarity = (part[rows] for part in fit.neighbours(state))
        moved = np.take_along_axis(changes[:, 1, :, 1], near.astype(np.intp), axis=1)
        expect(
            same(similarity, moved) and (np.diff(similarity) <= 1e-9).all(), "neighbours are not the rows that move."
        )
    if hasattr(getattr(fit, "posterior", None), "weights"):
        expect(offers(fit, fits.WithPosterior), "It has a posterior, but not every member of WithPosterior.")
    if offers(fit, fits.WithPosterior):
        step = (1 - scores[rows, 1]) / (fit.variance[rows] + fit.posterior.noise)
        expect(same(fit.covariance(rows) * step[:, None], changes[:, 1, :, 1]), "covariance or the noise is off.")
        expect(
            same(fit.posterior.weights(rows) @ (2.0 * state.answers - 1), scores[rows, 1]),
            "The posterior's weights are off.",
        )
