"""Scores from the papers' equations, taken literally, on two pools of 24 rows."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy import special

import suffice
from helpers import Refitting
from suffice_plugins.gp.classifier import GaussianProcess

POOLS = json.loads(Path(__file__).with_name("reference_scores.json").read_text(encoding="utf-8"))
CASES = [(0, "gp", name) for name in ("emoc", "emoc_fast", "gp_impact", "gp_var")]
CASES += [(place, "parzen", name) for place, pool in enumerate(POOLS) for name in pool["parzen"]]


def loop_on(pool, classifier, utility):
    labels = [None if code < 0 else code for code in pool["y"]]
    config = {"preset": "paper", "features": "none", "classifier": classifier, "utility": utility}
    return suffice.Loop(np.array(pool["X"]), labels=labels, classes=range(pool["classes"]), config=config)


@pytest.mark.parametrize(("place", "classifier", "utility"), CASES)
def test_scores_match(place, classifier, utility):
    pool = POOLS[place]
    scores = loop_on(pool, {"name": classifier, "gamma": pool["gamma"]}, utility).scores()
    np.testing.assert_allclose(scores[pool["candidates"]], pool[classifier][utility], atol=1e-9, rtol=0)
    assert np.isnan(np.delete(scores, pool["candidates"])).all()


@pytest.mark.parametrize("pool", POOLS)
def test_mean_criterion(pool):
    by_rule = loop_on(pool, "parzen", "xpal_tr").scores()
    by_number = loop_on(pool, {"name": "parzen", "gamma": pool["mean_criterion_gamma"]}, "xpal_tr").scores()
    np.testing.assert_allclose(by_rule, by_number, atol=1e-9)


def test_gp_probabilities_are_equation_8():
    pool = POOLS[0]
    result = loop_on(pool, {"name": "gp", "gamma": pool["gamma"]}, "emoc").result()
    positive = np.where(result.labels == 1, result.confidence, 1 - result.confidence)
    np.testing.assert_allclose(positive[pool["candidates"]], pool["gp"]["p_positive"], atol=1e-9)


def test_the_other_gp_strategies_follow_from_the_reference():
    pool = POOLS[0]
    rows, gp = pool["candidates"], {"name": "gp", "gamma": pool["gamma"]}
    variance, points = np.array(pool["gp"]["gp_var"]), np.array(pool["X"])
    output = special.ndtri(pool["gp"]["p_positive"]) * np.sqrt(variance)
    density = np.exp(-pool["gamma"] * ((points[:, None] - points) ** 2).sum(axis=2)).mean(axis=1)[rows]
    uncertainty = -np.abs(output) / np.sqrt(variance + pool["gp_noise"])
    for utility, expected in [
        ("gp_unc", uncertainty),
        ({"name": "density", "utility": "gp_impact"}, pool["gp"]["gp_impact"] * density),
        ({"name": "density", "utility": "gp_unc"}, uncertainty * (1 - density)),
        ("gp_min_risk", loop_on(pool, Refitting(GaussianProcess(pool["gamma"])), "mc").scores()[rows]),
    ]:
        np.testing.assert_allclose(loop_on(pool, gp, utility).scores()[rows], expected, atol=1e-7)
