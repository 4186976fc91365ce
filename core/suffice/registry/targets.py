"""Which components serve which kind of target."""

from suffice.base.errors import InputError, listing
from suffice.engine.setup import Kind, walk
from suffice.registry.discovery import Registry
from suffice.registry.hooks import noun
from suffice.targets import KINDS

DEFAULT_TARGET = KINDS[0].learned_as


def targets_of(kind: Kind, component: object) -> tuple[str, ...]:
    """A component that does not say serves the default, or all targets if its kind never sees a label."""
    usual = [each.learned_as for each in KINDS] if kind in ("features", "oracle") else [DEFAULT_TARGET]
    return tuple(getattr(component, "targets", dict.fromkeys(usual)))


def refuse_misfits(registry: Registry, kind: Kind, component: object, target: str) -> None:
    for part_kind, part in [(kind, component), *walk(component)]:
        if target not in targets_of(part_kind, part):
            same_kind = [each for each in registry.components if each.kind == part_kind]
            name = next((each.name for each in same_kind if each.factory is type(part)), type(part).__name__)
            fitting = [registry.name_of(each) for each in same_kind if target in targets_of(part_kind, each.factory)]
            hint = "".join(each.how_to_ask for each in KINDS if each.learned_as != target)
            raise InputError(
                f"The {noun(part_kind)} {name!r} does not work for {target}. These do: {listing(fitting, 30)}.{hint}"
            )
