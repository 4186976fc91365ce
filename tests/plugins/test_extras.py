"""A hint to install an extra is a command that needs no clone."""

import importlib.util
import shlex
import sys
import tomllib
from pathlib import Path

import pytest

import suffice
from suffice.base import extras as bench
from suffice_plugins import _extras
from suffice_plugins.features import _sentences

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8"))["project"]


@pytest.mark.parametrize("has_pip", [True, False])
@pytest.mark.parametrize("extra", ["text", "image", "skactiveml", "bench"])
def test_the_command_names_the_extras_packages_and_this_python(extra, has_pip, monkeypatch):
    python = "/my tools/python"
    monkeypatch.setattr(sys, "executable", python)
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: (name == "pip" and has_pip) or None)
    with pytest.raises(suffice.InputError, match="This needs absent") as refusal:
        bench.require("absent") if extra == "bench" else _extras.require(extra, "absent")
    words = shlex.split(str(refusal.value).partition("Run: ")[2])
    installer = [python, "-m", "pip", "install"] if has_pip else ["uv", "pip", "install", "--python", python]
    assert words[: len(installer)] == installer
    assert sorted(words[len(installer) :]) == sorted(PROJECT["optional-dependencies"][extra])


@pytest.mark.parametrize("is_installed", [True, False])
def test_the_note_on_texts_comes_once_and_asks_only_for_what_is_missing(cli, tmp_path, monkeypatch, is_installed):
    monkeypatch.setattr(_sentences, "_LIBRARIES", ("json" if is_installed else "absent",))
    file = tmp_path / "notes.csv"
    file.write_text("text\n" + "".join(f"the card number {row} was lost on a train\n" for row in range(12)), "utf-8")
    first = cli("next", file, "--classes", "a,b", "--config", "paper", "--out", tmp_path / "one.csv").err
    assert "--features embedding" in first
    assert (_extras.install_command("text") in first) != is_installed
    later = cli("next", file, "--out", tmp_path / "two.csv").err + cli("status", file).err
    assert "--features embedding" not in later
