"""The libraries that only some components need."""

import importlib.util

from suffice import InputError


def require(extra: str, *modules: str) -> None:
    """Raise `InputError` with the command that installs the extra, unless the modules are there."""
    if missing := [name for name in modules if importlib.util.find_spec(name) is None]:
        raise InputError(f'This needs {", ".join(missing)}. In a clone of suffice, run: pip install ".[{extra}]"')
