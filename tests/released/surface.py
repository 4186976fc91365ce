"""The public surface as data. surface.json is what the last release gave for it, and is never regenerated."""

import argparse
import inspect

import attrs

import suffice
import suffice.bench
import suffice.testing
from suffice.cli.main import parser
from suffice.registry.config import KEYS, preset_names
from suffice.registry.discovery import Registry

_INTERNAL_CONSTRUCTORS = ("State", "Result", "Check", "Summary")


def _arguments(function):
    return [
        [each.name, each.kind.name, "required" if each.default is each.empty else _plain(each.default)]
        for each in inspect.signature(function).parameters.values()
    ]


def _plain(default):
    return repr(default) if isinstance(default, str | int | float | None) else "optional"


def _callables():
    for module in (suffice, suffice.bench, suffice.testing):
        for name in module.__all__:
            value, path = getattr(module, name), f"{module.__name__}.{name}"
            is_ours = getattr(value, "__module__", "").startswith("suffice")
            is_made_by_users = name == "Loop" or (isinstance(value, type) and attrs.has(value))
            is_called = inspect.isfunction(value) or (is_made_by_users and name not in _INTERNAL_CONSTRUCTORS)
            yield path, _arguments(value) if is_called else []
            if is_ours and isinstance(value, type) and not issubclass(value, Exception):
                fields = list(attrs.fields_dict(value)) if attrs.has(value) else []
                for member in (each for each in {*dir(value), *fields} if not each.startswith("_")):
                    method = getattr(value, member, None)
                    yield f"{path}.{member}", _arguments(method) if inspect.isfunction(method) else []


def _flags(command):
    flags = [flag for action in command._actions for flag in action.option_strings or [action.dest]]
    yield command.prog, sorted(set(flags) - {argparse.SUPPRESS})
    for action in command._actions:
        if isinstance(action, argparse._SubParsersAction):
            for each in action.choices.values():
                yield from _flags(each)


def surface():
    built_in = [each for each in Registry().components if each.package == "suffice"]
    return {
        "python": dict(sorted(_callables())),
        "names": {
            **dict(_flags(parser())),
            "config keys": sorted(KEYS),
            "presets": preset_names(),
            **{f"{each.kind} {each.name}": sorted(inspect.signature(each.factory).parameters) for each in built_in},
        },
    }
