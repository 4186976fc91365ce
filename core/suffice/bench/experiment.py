"""An experiment file, checked whole before any work starts."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from suffice.base.errors import InputError, unknown
from suffice.bench.datasets import DataSpec
from suffice.bench.keys import among, checked
from suffice.bench.measures import MEASURES
from suffice.bench.oracles import ORACLES
from suffice.registry.components import OBJECT_KEY, build
from suffice.registry.config import read_toml, resolve
from suffice.registry.discovery import Registry

_BUILT_IN = Path(__file__).with_name("experiments")
# Quick and exact, so it is the base for a utility that was made for no preset.
_USUAL_PRESET = "paper"
# Raised when shared copies are asked about differently, so that runs stored before are not reused.
_RECIPE_FOR_COPIES = 2
_TYPES = {
    **dict.fromkeys(("title", "note", "baseline"), str),
    **dict.fromkeys(("data", "strategies", "config", "protocol", "comparisons", "claims"), Mapping),
    "seed": int,
    "cost_ratios": (list, Mapping),
    "correction": ("none", "holm"),
}
_COMPARISON = {"title": str, "measure": str, "baseline": str, "strategies": list, "data": list, "published": Mapping}
_CLAIM = {"text": str, "first": Mapping, "comparison": str, "ahead_of": list, "p": float}


@attrs.frozen(eq=False)
class Strategy:
    """`config` is what a worker builds it from, and `identity` what tells its stored runs from others'."""

    name: str
    config: Mapping[str, Any]
    oracle: str | None
    identity: Mapping[str, Any]

    @property
    def label(self) -> str:
        return f"{self.name} (oracle)" if self.oracle else self.name


@attrs.frozen
class Comparison:
    name: str
    title: str
    measure: str
    baseline: str
    strategies: list[str]
    data: list[str]
    published: Mapping[str, float]


@attrs.frozen(eq=False)
class Experiment:
    title: str
    note: str
    seed: int
    cost_ratios: list[float]
    holm: bool
    data: dict[str, DataSpec]
    strategies: dict[str, Strategy]
    comparisons: dict[str, Comparison]
    claims: dict[str, dict[str, Any]]


def experiment_path(name: str | os.PathLike[str]) -> Path:
    names = sorted(path.stem for path in _BUILT_IN.glob("[a-z]*.toml"))
    if name in names:
        return _BUILT_IN / f"{name}.toml"
    if not Path(name).is_file() and not Path(name).suffix:
        raise unknown("experiment", str(name), names)
    return Path(name)


def read_experiment(source: str | os.PathLike[str] | Mapping[str, Any]) -> Experiment:
    path = None if isinstance(source, Mapping) else experiment_path(source)
    own = checked(source if path is None else read_toml(path), "the experiment", _TYPES)
    defaults = read_toml(_BUILT_IN / "_defaults.toml")
    keys = defaults | own
    for needed in ("data", "strategies"):
        if not own.get(needed):
            raise InputError(f"The experiment needs a table [{needed}] with at least one entry.")
    if keys["seed"] < 0:
        raise InputError("In the experiment, 'seed' must be 0 or more.")

    folder, registry = Path() if path is None else path.parent, Registry()
    data = {name: DataSpec.read(name, spec, keys.get("protocol", {}), folder) for name, spec in own["data"].items()}
    always = {name: spec for name, spec in defaults["strategies"].items() if name not in own["strategies"]}
    shared = own.get("config", {})
    strategies = {
        name: _strategy(name, spec, shared, registry) for name, spec in {**own["strategies"], **always}.items()
    }

    ratios, baseline = _ratios(keys["cost_ratios"]), keys.get("baseline", next(iter(strategies)))
    among(baseline, strategies, "'baseline'")
    kinds = {spec.protocol.kind for spec in data.values()}
    usual = {name: {"measure": name} for name, each in MEASURES.items() if each.suits(kinds, bool(ratios))}
    comparisons = {
        name: _comparison(name, table, baseline, list(strategies), list(data))
        for name, table in (keys.get("comparisons") or usual).items()
    }
    claims = {name: _claim(name, table, comparisons) for name, table in keys.get("claims", {}).items()}
    title, holm = keys.get("title", "Experiment" if path is None else path.stem), keys.get("correction") == "holm"
    return Experiment(title, keys.get("note", ""), keys["seed"], ratios, holm, data, strategies, comparisons, claims)


def _strategy(name: str, spec: object, shared: Mapping[str, Any], registry: Registry) -> Strategy:
    own = dict(spec) if isinstance(spec, Mapping) else {"utility": spec}
    oracle = among(own.pop("oracle"), ORACLES, f"oracle in strategies.{name}") if "oracle" in own else None
    # A strategy with its own preset takes only the features from the shared config.
    inherited = {key: value for key, value in shared.items() if "preset" not in own or key == "features"}
    config = {"copies": "separate", **inherited, **own}
    try:
        resolved = resolve(config := _with_preset(config, registry), registry)
    except InputError as error:
        raise InputError(f"In strategies.{name}: {error}") from error
    identity: dict[str, Any] = {"config": resolved.table, "oracle": oracle, "versions": resolved.versions}
    if resolved.table["copies"] == "share":
        identity["recipe"] = _RECIPE_FOR_COPIES
    if OBJECT_KEY in repr(resolved.table):
        return Strategy(name, config, oracle, identity | {"objects": repr(config)})
    return Strategy(name, resolved.table, oracle, identity)


def _with_preset(config: dict[str, Any], registry: Registry) -> dict[str, Any]:
    """As in any config, a utility that is named without a preset or classifier brings the one it was made for."""
    if "preset" in config:
        return config
    is_alone = "classifier" not in config and config.get("utility") is not None
    made_for = getattr(build(registry, "utility", config["utility"]), "preset", None) if is_alone else None
    return {"preset": made_for or _USUAL_PRESET, **config}


def _ratios(given: Any) -> list[float]:
    if isinstance(given, Mapping):
        span = {"from": 1, "to": 100, "points": 21}
        span |= checked(given, "cost_ratios", {"from": float, "to": float, "points": int})
        valid = all(0 < value < np.inf for value in span.values())
        given = np.geomspace(span["from"], span["to"], span["points"]).round(6).tolist() if valid else [0]
    if not all(isinstance(ratio, int | float) and 0 < ratio < np.inf for ratio in given):
        raise InputError("'cost_ratios' must hold numbers above 0: the price of an error, in answers.")
    return sorted({float(ratio) for ratio in given})


def _comparison(name: str, table: object, baseline: str, strategies: list[str], data: list[str]) -> Comparison:
    where = f"comparisons.{name}"
    keys = checked(table, where, _COMPARISON)
    if not name.replace("_", "").replace("-", "").isalnum():
        raise InputError(f"The name of {where} is used for files, so it may hold only letters, digits, '_' and '-'.")
    measure = among(keys.get("measure", name), MEASURES, f"measure in {where}")
    chosen = [among(each, strategies, f"strategy in {where}") for each in keys.get("strategies") or strategies]
    return Comparison(
        name,
        keys.get("title", MEASURES[measure].title),
        measure,
        among(keys.get("baseline", baseline if baseline in chosen else chosen[0]), chosen, f"baseline in {where}"),
        chosen,
        [among(each, data, f"data set in {where}") for each in keys.get("data") or data],
        checked(keys.get("published", {}), f"{where}.published", dict.fromkeys(chosen, float)),
    )


def _claim(name: str, table: object, comparisons: Mapping[str, Comparison]) -> dict[str, Any]:
    where = f"claims.{name}"
    keys = checked(table, where, _CLAIM)
    if not keys.get("first") and not keys.get("ahead_of"):
        raise InputError(f"{where} needs the key 'first' or 'ahead_of'.")
    named = [*keys.get("first", {}).items(), *((keys.get("comparison"), each) for each in keys.get("ahead_of", ()))]
    for comparison, strategy in named:
        among(
            strategy,
            comparisons[among(comparison, comparisons, f"comparison in {where}")].strategies,
            f"strategy in {where}",
        )
    return keys
