"""Loads the installed plugins one at a time, so that a broken one harms no other."""

import functools
import importlib.metadata
import inspect
import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import attrs
import pluggy

from suffice.base.errors import InputError, listing, unknown
from suffice.engine.setup import Kind
from suffice.registry import hooks
from suffice.registry.hooks import API_VERSION, KINDS, STAND_INS, Plugin, noun

BUILT_IN = "suffice"


@attrs.frozen
class Registration:
    kind: Kind
    name: str
    package: str
    factory: Callable[..., Any]

    @property
    def full_name(self) -> str:
        return f"{self.package}:{self.name}"

    @property
    def summary(self) -> str:
        return (inspect.getdoc(self.factory) or "").partition("\n")[0]


@attrs.frozen
class Broken:
    package: str
    cause: str


class Registry:
    """The components of all plugins that loaded, and the cause for each plugin that did not."""

    def __init__(self) -> None:
        self.components: list[Registration] = []
        self.broken: list[Broken] = []
        self.versions: dict[str, str] = {}
        allowed = os.environ.get("SUFFICE_PLUGINS")
        allowlist = None if allowed is None else {BUILT_IN, *map(_canonical, allowed.split(","))}
        for package, version, entry_point in _installed(tuple(sys.path), _last_changes()):
            if allowlist is None or allowlist & {package, _canonical(entry_point.name)}:
                self.versions[package] = version
                self.load(package, entry_point.load)

    def load(self, package: str, importer: Callable[[], object]) -> None:
        """Accept a plugin whole, or record why not."""
        try:
            found = _registrations(package, _call_hook(importer()))
            taken = {(each.kind, each.name) for each in self.components if each.package == package}
            if twice := [each.name for each in found if (each.kind, each.name) in taken]:
                raise ValueError(f"the package registers {listing(twice)} twice")
        except (Exception, SystemExit) as error:
            fields = (
                f"; its keywords are {listing(attrs.fields_dict(Plugin))}" if "Plugin.__init__" in str(error) else ""
            )
            self.broken.append(Broken(package, f"{type(error).__name__}: {error}{fields}"))
        else:
            self.components += found

    def matches(self, kind: Kind, name: str) -> list[Registration]:
        """All that `name` or `package:name` may mean."""
        package, _, bare = name.rpartition(":")
        namesakes = [each for each in self.components if each.kind == kind and each.name == bare]
        return [each for each in namesakes if not package or each.package == _canonical(package)]

    def find(self, kind: Kind, name: str) -> Registration:
        matches = self.matches(kind, name)
        bare = name.rpartition(":")[2]
        if len(matches) > 1:
            choices = " or ".join(repr(each.full_name) for each in matches)
            raise InputError(f"Several packages provide the {noun(kind)} {bare!r}. Write {choices}.")
        if not matches:
            for other in (each for each in self.components if each.name == bare and each.kind != kind):
                key = {"stopping": f'stop = ["{name}"]', "loss": f'utility = {{ name = "...", loss = "{name}" }}'}
                usage = key.get(other.kind, f'{other.kind} = "{name}"')
                raise InputError(f"{name!r} is no {noun(kind)} but a {noun(other.kind)}. In a config, write {usage}.")
            raise self.not_found(
                noun(kind), name, [self.name_of(each) for each in self.components if each.kind == kind]
            )
        return matches[0]

    def not_found(self, what: str, name: str, valid: list[str]) -> InputError:
        causes = "".join(f"The plugin {each.package} failed to load ({each.cause}). " for each in self.broken)
        hint = "" if causes else " One of your own must be installed, and listed in its package's suffice.Plugin(...)."
        return InputError(f"{causes}{unknown(what, name, valid)}{hint}")

    def name_of(self, registration: Registration) -> str:
        """The shortest name that finds this component."""
        is_unique = len(self.matches(registration.kind, registration.name)) == 1
        return registration.name if is_unique else registration.full_name


def _canonical(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name.strip()).lower()


def _last_changes() -> tuple[int, ...]:
    return tuple(folder.stat().st_mtime_ns if folder.exists() else 0 for folder in map(Path, sys.path))


@functools.lru_cache(maxsize=1)
def _installed(path: tuple[str, ...], changes: tuple[int, ...]) -> list[tuple[str, str, importlib.metadata.EntryPoint]]:
    """Reading every package's metadata is slow, so it happens again only when the arguments change."""
    found = [
        (_canonical(each.dist.name), each.dist.version, each) if each.dist else (_canonical(each.name), "", each)
        for each in importlib.metadata.entry_points(group="suffice")
    ]
    return sorted(found, key=lambda each: (each[0], each[2].name))


def _call_hook(module: object) -> Plugin:
    # A manager for each plugin: no failure or repeated name can then reach another.
    manager = pluggy.PluginManager("suffice")
    manager.add_hookspecs(hooks)
    manager.register(module)
    manager.check_pending()
    results = manager.hook.suffice_plugin()
    if len(results) != 1 or not isinstance(results[0], Plugin):
        raise TypeError("it needs a function suffice_plugin(), marked @suffice.hookimpl, that returns a Plugin")
    if results[0].api != API_VERSION:
        raise ValueError(f"it was written for plugin api {results[0].api!r}, and this suffice has {API_VERSION}")
    return results[0]


def _registrations(package: str, plugin: Plugin) -> list[Registration]:
    found = []
    for kind, (field, method) in KINDS.items():
        for name, factory in getattr(plugin, field).items():
            if not isinstance(name, str) or not re.fullmatch(r"[\w.-]+", name):
                raise ValueError(f"the name {name!r} may hold only letters, digits, '_', '.' and '-'")
            if not callable(factory):
                raise TypeError(f"the {kind} {name!r} must be registered as a class, not as an instance")
            if isinstance(factory, type) and not {method, *STAND_INS.get(kind, ())} & set(dir(factory)):
                raise TypeError(f"the {kind} {name!r} has no method {method}")
            found.append(Registration(kind, name, package, factory))
    return found
