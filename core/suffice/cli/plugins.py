"""List the installed components, and any plugin that failed to load."""

import argparse
import inspect
import json
from typing import TYPE_CHECKING, Any

from suffice.cli import options as shared
from suffice.cli.output import one_line

if TYPE_CHECKING:
    from suffice.registry.discovery import Registration, Registry


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_json(parser)


def run(options: argparse.Namespace) -> None:
    from suffice.registry.discovery import Registry
    from suffice.registry.hooks import KINDS

    registry = Registry()
    components = [_described(registry, each) for each in registry.components]
    if options.json:
        broken = [{"package": each.package, "cause": each.cause} for each in registry.broken]
        print(json.dumps({"components": components, "broken": broken}))
        return
    width = max((len(each["name"]) for each in components), default=0)
    for kind in KINDS:
        print(kind)
        for each in (each for each in components if each["kind"] == kind):
            print(one_line(f"  {each['name']:{width}}  {each['summary']} [{each['package']}]"))
            if each["settings"]:
                print(
                    one_line(
                        f"  {'':{width}}    {', '.join(f'{key}={value}' for key, value in each['settings'].items())}"
                    )
                )
    for failure in registry.broken:
        print(one_line(f"broken: {failure.package} did not load: {failure.cause}"))


def _described(registry: "Registry", registration: "Registration") -> dict[str, Any]:
    from suffice.registry.components import defaults

    names = {each.factory: registry.name_of(each) for each in registry.components}

    def shown(default: Any) -> Any:
        if isinstance(default, tuple):
            return [shown(each) for each in default]
        if default is inspect.Parameter.empty:
            return "(required)"
        return default if isinstance(default, str | int | float | None) else names.get(type(default), "(none)")

    return {
        "kind": registration.kind,
        "name": registry.name_of(registration),
        "package": registration.package,
        "summary": registration.summary,
        "settings": {key: shown(default) for key, default in defaults(registration.factory).items()},
    }
