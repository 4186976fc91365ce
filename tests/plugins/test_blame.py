"""A failure inside a nested component names that component, not its holder."""

import numpy as np
import pytest

import suffice
from helpers import blobs


class Mine:
    compares = "scores"

    def fit(self, *given):
        raise KeyError("mine")

    check = scores = probabilities = __call__ = fit


class MyFit:
    def at(self, rows):
        raise KeyError("mine")


class MineLater:
    def fit(self, state):
        return MyFit()


class MineEmpty:
    def fit(self, state):
        return suffice.Outputs(np.full((state.n_rows, state.n_classes), np.nan))

    def check(self, state, chosen):
        return None


def stack(*members):
    return {"name": "stack", "members": members}


def agreeing(*rules):
    return {"name": "all", "rules": rules}


CONFIGS = {
    "member": {"classifier": stack("ridge", Mine())},
    "member of a member": {"classifier": stack(stack(Mine()), "ridge")},
    "fit of a member": {"classifier": stack("ridge", MineLater())},
    "scores of a member": {"classifier": stack("ridge", MineEmpty())},
    "rule": {"stop": [agreeing(agreeing(Mine()))]},
    "verdict of a rule": {"stop": [agreeing(MineEmpty())]},
    "utility": {"utility": {"name": "doubt", "warm_up": Mine()}},
    "estimator": {"utility": {"name": "qbc", "estimator": Mine()}},
    "the loop's estimator": {"utility": "qbc", "estimator": Mine()},
    "loss": {"utility": {"name": "emoc", "loss": Mine()}},
}


def failure(config):
    rows, truth = blobs(20)
    with pytest.raises(suffice.PluginError) as caught:
        suffice.label(rows, truth.__getitem__, config={"preset": "paper", **config}, max_questions=5)
    return str(caught.value)


@pytest.mark.parametrize("config", CONFIGS.values(), ids=CONFIGS)
def test_the_innermost_component_is_named(config):
    subject = failure(config).partition(" raised ")[0].partition(" returned ")[0]
    assert "Mine" in subject


def test_a_built_in_member_is_named_and_a_holders_own_fault_stays_its_own(monkeypatch):
    config = {"classifier": stack("logistic")}
    with monkeypatch.context() as patch:
        patch.setattr("suffice_plugins.classifiers.logistic.Space", None)
        assert failure(config).startswith("The classifier 'logistic'")
    monkeypatch.setattr("suffice_plugins.auto.stack.Calibration", None)
    assert failure(config).startswith("The classifier 'stack'")
