"""Which components serve which kind of target."""

from collections.abc import Iterator
from typing import Any

import attrs

from suffice.base.errors import InputError, listing
from suffice.engine.parts import Kind, kind_held
from suffice.registry.discovery import Registry
from suffice.registry.hooks import noun


def targets_of(kind: Kind, component: object) -> tuple[str, ...]:
    """A component from before there were numbers does not say, and serves classes."""
    return tuple(
        getattr(component, "targets", ("classes", "numbers") if kind in ("features", "oracle") else ("classes",))
    )


def refuse_misfits(registry: Registry, kind: Kind, component: object, target: str) -> None:
    for part_kind, part in _parts(kind, component):
        if target not in targets_of(part_kind, part):
            same_kind = [each for each in registry.components if each.kind == part_kind]
            name = next((each.name for each in same_kind if each.factory is type(part)), type(part).__name__)
            fitting = [registry.name_of(each) for each in same_kind if target in targets_of(part_kind, each.factory)]
            hint = "" if target == "numbers" else " For numbers, give a tolerance."
            raise InputError(
                f"The {noun(part_kind)} {name!r} does not work for {target}. These do: {listing(fitting, 30)}.{hint}"
            )


def _parts(kind: Kind, component: Any) -> Iterator[tuple[Kind, object]]:
    yield kind, component
    for field in attrs.fields(type(component)) if attrs.has(type(component)) else ():
        if (held := kind_held(field)) and (value := getattr(component, field.name)) is not None:
            for part in value if isinstance(value, tuple) else (value,):
                yield from _parts(held, part)
