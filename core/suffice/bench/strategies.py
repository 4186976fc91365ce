"""An experiment's strategies, and the grids that make several of one."""

import copy
import itertools
from collections.abc import Iterator, Mapping
from typing import Any

import attrs

from suffice.base.errors import InputError
from suffice.bench.code_digest import code_digest
from suffice.bench.keys import among
from suffice.bench.kinds import USUAL_PRESETS, WITH_UPPER_BOUNDS
from suffice.bench.oracles import ORACLES
from suffice.registry.components import OBJECT_KEY, build
from suffice.registry.config import resolve
from suffice.registry.discovery import Registry

# Raised when shared copies are asked about differently, so that runs stored before are not reused.
_RECIPE_FOR_COPIES = 2
_LARGEST_GRID = 1_000


@attrs.frozen(eq=False)
class Strategy:
    """`config` is what a worker builds it from, and `identity` and `code` tell its runs from others'."""

    name: str
    config: Mapping[str, Any]
    oracle: str | None
    identity: Mapping[str, Any]
    code: str

    @property
    def label(self) -> str:
        return f"{self.name} (oracle)" if self.oracle else self.name


def strategies_of(
    name: str, spec: object, shared: Mapping[str, Any], registry: Registry, target: str
) -> list[Strategy]:
    own = dict(spec) if isinstance(spec, Mapping) else {"utility": spec}
    oracle = among(own.pop("oracle"), ORACLES, f"oracle in strategies.{name}") if "oracle" in own else None
    # A strategy with its own preset takes only the features from the shared config.
    inherited = {key: value for key, value in shared.items() if "preset" not in own or key == "features"}
    try:
        grid = dict(_axes((), own.pop("grid", {})))
        if oracle and target not in WITH_UPPER_BOUNDS:
            raise InputError("An oracle is only for classes.")
        config = _with_preset({"copies": "separate", **inherited, **own}, registry, target)
        points = _points(resolve(config, registry, target).table, grid) if grid else [("", config)]
        return [_strategy(name + suffix, each, oracle, registry, target) for suffix, each in points]
    except InputError as error:
        raise InputError(f"In strategies.{name}: {error}") from error


def _strategy(name: str, config: dict[str, Any], oracle: str | None, registry: Registry, target: str) -> Strategy:
    resolved = resolve(config, registry, target)
    identity: dict[str, Any] = {"config": resolved.table, "oracle": oracle, "versions": resolved.versions}
    if resolved.table["copies"] == "suffice:share":
        identity["recipe"] = _RECIPE_FOR_COPIES
    has_objects = OBJECT_KEY in repr(resolved.table)
    return Strategy(name, config if has_objects else resolved.table, oracle, identity, code_digest(resolved, registry))


def _with_preset(config: dict[str, Any], registry: Registry, target: str) -> dict[str, Any]:
    """As in any config, a utility that is named without a preset or classifier brings the one it was made for."""
    if "preset" in config:
        return config
    is_alone = "classifier" not in config and config.get("utility") is not None
    made_for = getattr(build(registry, "utility", config["utility"]), "preset", None) if is_alone else None
    return {"preset": made_for or USUAL_PRESETS[target], **config}


def _axes(path: tuple[str, ...], grid: object) -> Iterator[tuple[tuple[str, ...], list[Any]]]:
    """TOML makes nested tables of a dotted key, unless it is in quotes."""
    if isinstance(grid, Mapping):
        for key, value in grid.items():
            yield from _axes((*path, *str(key).split(".")), value)
    elif isinstance(grid, list) and grid and path:
        yield path, grid
    else:
        raise InputError("'grid' must give each setting a list of values, as in grid = { utility.members = [5, 20] }.")


def _points(table: dict[str, Any], grid: Mapping[tuple[str, ...], list[Any]]) -> Iterator[tuple[str, dict[str, Any]]]:
    for count, values in enumerate(itertools.product(*grid.values())):
        if count == _LARGEST_GRID:
            raise InputError(f"The grid has more than {_LARGEST_GRID:,} points. Give it fewer values.")
        config = copy.deepcopy(table)
        for path, value in zip(grid, values, strict=True):
            _set(config, path, value)
        yield f" ({', '.join(f'{path[-1]}={value}' for path, value in zip(grid, values, strict=True))})", config


def _set(config: Any, path: tuple[str, ...], value: object) -> None:
    """A number in the path is a place in a list, as in stop.0.window."""
    holder = config
    try:
        for key in path[:-1]:
            holder = holder[int(key) if isinstance(holder, list) else key]
        holder[int(path[-1]) if isinstance(holder, list) else path[-1]] = value
    except (LookupError, TypeError, ValueError):
        where = ".".join(path[:-1])
        raise InputError(f"The grid sets something of {where!r}, which the strategy lacks. Name that first.") from None
