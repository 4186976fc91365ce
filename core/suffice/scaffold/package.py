"""The files of a new plugin."""

import keyword
import re
from pathlib import Path

from suffice.base.errors import InputError
from suffice.engine.setup import Kind
from suffice.registry.discovery import Registry

_PYPROJECT = """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "suffice-{name}"
version = "0.1.0"
requires-python = ">=3.11"
# Install suffice first. It is not on PyPI, so naming it here could fetch a stranger's package.
dependencies = ["attrs", "numpy"]

[project.entry-points.suffice]
{name} = "{module}"

[tool.hatch.build.targets.wheel]
packages = ["{module}"]
"""
_TEST = """\
import pytest

import suffice.testing


@pytest.mark.parametrize("check", suffice.testing.checks("{package}"), ids=str)
def test_contract(check):
    check()
"""


def write_package(name: str, kind: Kind, parent: Path) -> Path:
    """Returns the source file of the component."""
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([_-][A-Za-z0-9]+)*", name):
        raise InputError(f"{name!r} cannot name a plugin. Use a letter, then letters, digits, '_' or '-'.")
    folder = parent / f"suffice-{name}"
    module = f"suffice_{name.replace('-', '_').lower()}"
    if module == "suffice_plugins" or any((each.kind, each.name) == (kind, name) for each in Registry().components):
        raise InputError(f"The name {name!r} is taken. Choose another.")
    if folder.exists():
        raise InputError(f"{folder} exists already. Choose another name, or remove it.")
    title = "".join(word[0].upper() + word[1:] for word in re.split("[_-]", name))
    source = Path(__file__).with_name("templates").joinpath(f"{kind}.py").read_text(encoding="utf-8")
    source = source.replace("Example", f"My{title}" if keyword.iskeyword(title) else title).replace(
        '"example"', f'"{name}"'
    )
    files = {
        "pyproject.toml": _PYPROJECT.format(name=name, module=module),
        f"{module}/__init__.py": source,
        f"tests/test_{module}.py": _TEST.format(package=module.replace("_", "-")),
    }
    try:
        for relative, text in files.items():
            (folder / relative).parent.mkdir(parents=True, exist_ok=True)
            (folder / relative).write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"Cannot write {folder}: {error.strerror}. Run this in a folder of your own.") from error
    return folder / module / "__init__.py"
