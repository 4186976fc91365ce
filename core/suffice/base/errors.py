"""The errors that suffice raises on purpose."""

import difflib
from collections.abc import Iterable


class SufficeError(Exception):
    """Base of every error that suffice raises on purpose. The message names the cause and the fix."""


class InputError(SufficeError, ValueError):
    """The data, a label, a cost or a setting cannot be used."""


class ConflictError(InputError):
    """Someone else has changed a thing since the author of a write last saw it."""


class PluginError(SufficeError):
    """A component raised, or returned something that its protocol forbids."""


def unknown(what: str, name: object, valid: Iterable[object]) -> InputError:
    """The error for a name that does not exist, with the nearest one that does."""
    names = [str(each) for each in valid]
    nearest = difflib.get_close_matches(str(name), names, n=1, cutoff=0.5)
    nearest = [each for each in names if each.casefold() == str(name).casefold()] or nearest
    hint = f" Did you mean {nearest[0]!r}?" if nearest else ""
    choices = f" Choose from: {listing(names, 30)}." if names else " There are none to choose from."
    return InputError(f"Unknown {what} {name!r}.{hint}{choices}")


def listing(names: Iterable[object], limit: int = 8) -> str:
    """Names for a one-line message."""
    texts = [str(name) for name in names]
    more = f" and {len(texts) - limit:,} more" if len(texts) > limit else ""
    return ", ".join(texts[:limit]) + more
