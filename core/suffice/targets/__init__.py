"""What a label is. To add a kind of target, write a file that follows `Target`, and list it here."""

from suffice.base.options import Options
from suffice.targets.base import Target
from suffice.targets.classes import Classes
from suffice.targets.numbers import Numbers

_KINDS: tuple[type[Target], ...] = (Numbers, Classes)


def target_for(options: Options) -> Target:
    """The first kind that the options ask for."""
    return next(target for kind in _KINDS if (target := kind.of(options)) is not None)
