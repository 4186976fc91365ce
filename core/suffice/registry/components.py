"""From a name and settings to a component, and back."""

import inspect
import numbers
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from suffice.base.errors import InputError, PluginError, unknown
from suffice.engine.setup import Kind, kind_held
from suffice.registry.discovery import Registry
from suffice.registry.hooks import KINDS, STAND_INS, noun

# Stands in a stored config for a Python object, which is never pickled.
OBJECT_KEY = "python_object"
_PLAIN_TYPES: dict[str, tuple[type, str]] = {
    "float": (numbers.Real, "a number"),
    "int": (numbers.Integral, "a whole number"),
    "str": (str, "a text"),
    "bool": (bool, "true or false"),
}


def build(registry: Registry, kind: Kind, spec: object) -> Any:
    """A component from a name, from a table with a name and settings, or from an object."""
    if isinstance(spec, str):
        is_name = any(each.name == spec.rpartition(":")[2] for each in registry.components)
        # A component may offer to adapt a file, so a text with a suffix is tried as a path.
        spec = (not is_name and Path(spec).suffix and _adapted(registry, kind, Path(spec))) or {"name": spec}
    if not isinstance(spec, Mapping):
        return _with_parts_built(registry, _adopt(registry, kind, spec))
    settings = dict(spec)
    if OBJECT_KEY in settings:
        raise _needs_python(settings)
    name = settings.pop("name", None)
    if not isinstance(name, str):
        raise InputError(f'The {kind} {dict(spec)!r} has no name. Write {{ name = "...", ... }}.')
    registration = registry.find(kind, name)
    accepted = defaults(registration.factory)
    nested = nested_kinds(registration.factory)
    for key, value in settings.items():
        if key not in accepted:
            raise unknown(f"setting of the {noun(kind)} {name!r}:", key, accepted)
        settings[key] = _part(registry, nested[key], value) if key in nested else _frozen(value)
    try:
        made = registration.factory(**settings)
        _check_plain_types(registration.factory, settings)
    except (TypeError, ValueError) as error:
        cause = str(error.args[0] if error.args else error).rstrip(".")
        raise InputError(f"Bad setting for the {noun(kind)} {name!r}: {cause}.") from error
    except (Exception, SystemExit) as error:
        culprit = f"The {noun(kind)} {name!r} of the plugin {registration.package}"
        raise PluginError(f"{culprit} could not be made: {type(error).__name__}: {error}") from error
    return _with_parts_built(registry, made)


def describe(registry: Registry, kind: Kind, built: object, spec: object = None) -> dict[str, Any]:
    """The table that builds this component again, with every package and setting spelt out."""
    registration = next((each for each in registry.components if each.factory is type(built)), None)
    if registration is None or not attrs.has(type(built)):
        if isinstance(spec, str | Mapping):
            return _as_given(registry, kind, {"name": spec} if isinstance(spec, str) else spec)
        return _placeholder(built)
    table: dict[str, Any] = {"name": registration.full_name}
    for field in _fields(registration.factory):
        if not field.init:
            continue
        value = getattr(built, field.name)
        nested = kind_held(field)
        if nested and value is not None:
            parts = [describe(registry, nested, each) for each in (value if isinstance(value, tuple) else [value])]
            # A default that is no registered component comes back by being left out.
            if value != field.default or OBJECT_KEY not in repr(parts):
                table[field.alias] = parts if isinstance(value, tuple) else parts[0]
        elif value is not None or field.default is not None:
            table[field.alias] = _plain(value)
    return table


def defaults(factory: Callable[..., Any]) -> dict[str, Any]:
    """Each setting of a component with its default, or `inspect.Parameter.empty` if it has none."""
    return {name: parameter.default for name, parameter in inspect.signature(factory).parameters.items()}


def _as_given(registry: Registry, kind: Kind, spec: Mapping[str, Any]) -> dict[str, Any]:
    """For a component whose settings cannot be read back from it."""
    table = dict(_plain(spec))
    matches = registry.matches(kind, table["name"])  # none for the path of a file
    return table | {"name": matches[0].full_name} if matches else table


def _part(registry: Registry, kind: Kind, spec: object) -> Any:
    if isinstance(spec, list | tuple):
        return tuple(build(registry, kind, each) for each in spec)
    return None if spec is None else build(registry, kind, spec)


def _with_parts_built(registry: Registry, holder: Any) -> Any:
    """A setting's default, or one given in Python, may name its component as a config does."""
    changes = {}
    for field in _fields(type(holder)):
        if kind := kind_held(field):
            given = getattr(holder, field.name)
            if (built := _part(registry, kind, given)) != given:
                changes[field.alias] = built
    return attrs.evolve(holder, **changes) if changes else holder


def _fields(factory: Callable[..., Any]) -> Any:
    return attrs.fields(factory) if isinstance(factory, type) and attrs.has(factory) else ()


def _check_plain_types(factory: Callable[..., Any], settings: Mapping[str, object]) -> None:
    """So that a plugin needs no validator for a setting that is annotated as a plain number, text or flag."""
    for field in (field for field in _fields(factory) if field.alias in settings and field.converter is None):
        name = getattr(field.type, "__name__", field.type)
        value = settings[field.alias]
        kind, words = _PLAIN_TYPES.get(name if isinstance(name, str) else "", (object, ""))
        if not isinstance(value, kind):
            raise TypeError(f"{field.alias} must be {words}; got {value!r}")


def nested_kinds(factory: Callable[..., Any]) -> dict[str, Kind]:
    return {field.alias: kind for field in _fields(factory) if (kind := kind_held(field))}


def _adapted(registry: Registry, kind: Kind, given: object) -> Any:
    for registration in registry.components:
        adapt = getattr(registration.factory, "adapt", None) if registration.kind == kind else None
        if adapt is not None and (adapted := adapt(given)) is not None:
            return adapted
    return None


def _adopt(registry: Registry, kind: Kind, given: object) -> Any:
    """An object as it is, unless a registered component offers to `adapt` it."""
    if (adapted := _adapted(registry, kind, given)) is not None:
        return adapted
    method = KINDS[kind][1]
    if isinstance(given, type):
        raise InputError(f"The {kind} is the class {given.__name__}. Pass an instance: {given.__name__}().")
    if not any(hasattr(given, each) for each in (method, *STAND_INS.get(kind, ()))):
        raise InputError(f"The {kind} must be a name, a table with a name, or an object with .{method}; got {given!r}.")
    return given


def _frozen(value: object) -> object:
    """Lists as tuples, so that components stay hashable."""
    if isinstance(value, Mapping) and OBJECT_KEY in value:
        raise _needs_python(value)
    return tuple(_frozen(each) for each in value) if isinstance(value, list) else value


def _plain(value: object) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, Mapping):
        return {str(key): _plain(each) for key, each in value.items()}
    return value if isinstance(value, str | int | float | None) else _placeholder(value)


def _placeholder(value: object) -> dict[str, str]:
    return {OBJECT_KEY: type(value).__qualname__}


def _needs_python(placeholder: Mapping[str, object]) -> InputError:
    return InputError(
        f"This job was made with a Python object ({placeholder[OBJECT_KEY]}), which a job does not store. "
        "Pass the same config again."
    )
