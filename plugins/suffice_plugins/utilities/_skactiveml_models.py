"""The models that scikit-activeml's strategies ask for."""

from typing import Any

import numpy as np

from suffice import State
from suffice.fits import WithKernel, WithModel, offers
from suffice_plugins._numerics.kernel import RbfKernel

# As many as the built-in `qbc` has.
_COMMITTEE = 10
# Enough components for a few clusters a class, and few enough to refit for each question.
_MIXTURE_COMPONENTS = 10


def classifier(state: State, n_classes: int, strategy: Any) -> dict[str, Any]:
    """The arguments of `query` for a strategy that takes a `clf`."""
    from skactiveml.classifier import MixtureModelClassifier
    from sklearn.mixture import BayesianGaussianMixture

    name = type(strategy).__name__
    if name == "FourDs":  # it reads the mixture's responsibilities
        size = min(_MIXTURE_COMPONENTS, state.n_rows)
        options = _options(state, n_classes)
        mixture = BayesianGaussianMixture(n_components=size, covariance_type="diag", random_state=0)
        return {"clf": MixtureModelClassifier(mixture, **options)}
    # These read kernel frequencies, which no classifier of scikit-learn has.
    if name == "EpistemicUncertaintySampling" or (name == "ProbabilisticAL" and strategy.metric is None):
        return {"clf": _parzen(state, n_classes)}
    return {"clf": _like_the_loops(state, n_classes)}


def estimator(state: State, n_classes: int, strategy: Any) -> dict[str, Any]:
    return {"estimator": _like_the_loops(state, n_classes)}


def discriminator(state: State, n_classes: int, strategy: Any) -> dict[str, Any]:
    """Its two classes are the labelled rows and the others."""
    return {"discriminator": _like_the_loops(state, 2)}


def ensemble(state: State, n_classes: int, strategy: Any) -> dict[str, Any]:
    """Fitted here to bootstrap samples, since members that all saw the same answers would never disagree."""
    n_labels = len(state.labelled)
    members = []
    for draw in state.rng("ensemble").integers(max(1, n_labels), size=(_COMMITTEE, n_labels)):
        # Without any answer a member still needs a row, which then has no label.
        rows, labels = (state.labelled[draw], state.answers[draw].astype(float)) if n_labels else ([0], [np.nan])
        members.append(_like_the_loops(state, n_classes).fit(state.features[rows], labels))
    return {"ensemble": members, "fit_ensemble": False}


# By the name of the argument of `query`.
MAKERS = {"clf": classifier, "estimator": estimator, "discriminator": discriminator, "ensemble": ensemble}


def _like_the_loops(state: State, n_classes: int) -> Any:
    from skactiveml.classifier import SklearnClassifier
    from sklearn.base import clone

    if offers(fit := state.fit, WithModel):
        return SklearnClassifier(clone(fit.feature_model), **_options(state, n_classes))
    return _parzen(state, n_classes)


def _parzen(state: State, n_classes: int) -> Any:
    from skactiveml.classifier import ParzenWindowClassifier

    kernel = fit.kernel if offers(fit := state.fit, WithKernel) else RbfKernel.of(state, "mean")
    return ParzenWindowClassifier(metric_dict={"gamma": kernel.gamma}, **_options(state, n_classes))


def _options(state: State, n_classes: int) -> dict[str, Any]:
    return {"classes": np.arange(n_classes), "random_state": int(state.rng("clf").integers(2**31))}
