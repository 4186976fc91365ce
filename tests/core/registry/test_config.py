import json
import subprocess
import sys

import attrs
import numpy as np
import pytest

import suffice
from helpers import blobs, partly
from suffice.registry.config import preset_names, resolve
from suffice.registry.discovery import Registration, Registry
from suffice_plugins.gp.classifier import GaussianProcess
from suffice_plugins.gp.probit import Probit


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("papr", "Did you mean 'paper'"),
        ({"preset": "emco"}, "Did you mean 'emoc'"),
        ({"utilty": "lc"}, "Did you mean 'utility'"),
        ({"utility": "xpal-tr"}, "Did you mean 'xpal_tr'"),
        ({"utility": "os.system"}, "Unknown utility"),
        ({"classifier": {"name": "parzen", "gama": 1}}, "Did you mean 'gamma'"),
        ({"classifier": {"name": "parzen", "gamma": -1}}, "gamma must be a number above 0"),
        ({"classifier": {"gamma": 1}}, "has no name"),
        ({"utility": {"name": "xpal", "estimator": "dirichlett"}}, "Did you mean 'dirichlet'"),
        ({"utility": 7}, "must be a name"),
        ({"copies": "shared"}, "Did you mean 'share'"),
        ({"refit": {"every": 0}}, "every"),
        ({"candidates": 0}, "candidates"),
        ("missing.toml", "Cannot read missing.toml"),
    ],
)
def test_mistakes_are_named(config, message):
    with pytest.raises(suffice.InputError, match=message):
        resolve(config, Registry())


def test_a_toml_file_overrides_its_preset(tmp_path):
    path = tmp_path / "mine.toml"
    text = 'preset = "paper"\nutility = "voi"\nstop = [{ name = "cost" }, { name = "budget", questions = 200 }]\n'
    path.write_text(text, encoding="utf-8-sig")
    table = resolve(str(path), Registry()).table
    assert (table["utility"]["name"], table["classifier"]["name"], table["stop"][1]["questions"]) == (
        "suffice:voi",
        "suffice:parzen",
        200,
    )


@pytest.mark.parametrize("preset", preset_names())
def test_a_resolved_config_survives_being_stored(preset):
    resolved = resolve(preset, Registry())
    again = resolve(json.loads(json.dumps(resolved.table)), Registry())
    assert again.table == resolved.table
    for part in ("classifier", "utility", "stop", "features", "copies", "refit"):
        assert getattr(again.setup, part) == getattr(resolved.setup, part)


def test_a_utility_named_alone_brings_its_preset():
    assert resolve({"utility": "emoc"}, Registry()).table == resolve("emoc", Registry()).table


@pytest.mark.slow
def test_discovery_and_help_import_nothing_heavy():
    program = """if True:
        import sys
        from suffice.cli.main import parser
        parser(["status"]).format_help()
        assert "numpy" not in sys.modules
        from suffice.registry.discovery import Registry
        assert not Registry().broken
        assert not {"sklearn", "numba"} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", program], check=True)


def test_every_public_name_loads_and_is_typed():
    from pathlib import Path

    source = Path(suffice.__file__).read_text(encoding="utf-8")
    for name in suffice.__all__:
        assert getattr(suffice, name) is not None
        assert f"import {name} as {name}" in source


def test_the_parts_of_a_component_are_validated_without_its_help():
    rows, _ = blobs(20)
    nested = {"name": "density", "utility": {"name": "margin", "estimator": "probit"}}
    with pytest.raises(suffice.InputError, match="needs a predictive variance"):
        suffice.Loop(rows, config={"preset": "paper", "utility": nested})

    @attrs.frozen
    class OnItsOwnModel:
        classifier = suffice.component("classifier", GaussianProcess())
        estimator = suffice.component("estimator", Probit())

        def scores(self, state, candidates):
            return -state.using(self.classifier).probabilities(self.estimator)[candidates].max(axis=1)

    assert suffice.Loop(rows, config={"preset": "paper", "utility": OnItsOwnModel()}).ask().rows


@attrs.frozen
class Level:
    def fit(self, state):
        return suffice.Outputs(np.ones((state.n_rows, state.n_classes)))


@pytest.mark.parametrize("default", ["logistic", {"name": "gp", "noise": 0.5}, Level()])
def test_the_default_of_a_part_may_be_a_name_or_an_unregistered_object(default):
    @attrs.frozen
    class Second:
        second = suffice.component("classifier", default)

        def scores(self, state, candidates):
            return state.using(self.second).probabilities()[candidates, 0]

    rows, truth = blobs(20)
    assert suffice.Loop(rows, labels=partly(truth, range(6)), config={"utility": Second()}).ask().rows
    registry = Registry()
    registry.components.append(Registration("utility", "second", "mine", Second))
    first = resolve({"utility": "second"}, registry)
    assert hasattr(first.setup.utility.second, "fit")
    assert resolve(json.loads(json.dumps(first.table)), registry).setup.utility == first.setup.utility
