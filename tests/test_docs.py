"""The manual's snippets run, in the order in which each page has them.

Blocks marked `text` need a browser, an install or a model. The web tests and .ci/run cover those.
"""

import re
import shlex
import tomllib

import pytest

import reference_pages
import suffice
import suffice.bench
import suffice.fits
import suffice.testing
from helpers import flowers, write_csv

ROOT = reference_pages.DOCS.parent
BLOCK = re.compile(r'^```(python|sh|toml)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
PAGES = [
    page
    for page in [*sorted(ROOT.glob("docs/*.md")), ROOT / "README.md"]
    if BLOCK.search(page.read_text(encoding="utf-8"))
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_snippets_run(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_csv("flowers.csv", flowers().assign(label=""))
    write_csv("labelled.csv", flowers())
    names = {"__name__": "snippet"}
    for language, title, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        code = re.sub(r'--8<-- "(.+)"', lambda found: (ROOT / found[1]).read_text(encoding="utf-8"), code)
        if title:
            (tmp_path / title).write_text(code, encoding="utf-8")
        elif language == "toml":
            assert suffice.Loop(flowers(), config=tomllib.loads(code)).ask().rows
        elif language == "python":
            exec(code, names)
        for line in (line for line in code.splitlines() if language == "sh" and line.startswith("suffice ")):
            if line.startswith("suffice audit"):
                cli("label", "flowers.csv", typed="a\nb\n")
            ran = cli(*shlex.split(line, comments=True)[1:])
            assert ran.code == 0, f"{line}: {ran.err}"


@pytest.mark.parametrize("name", reference_pages.PAGES)
def test_a_reference_page_is_up_to_date(name):
    written = (reference_pages.DOCS / name).read_text(encoding="utf-8")
    assert written == reference_pages.PAGES[name](), "Run: python tests/reference_pages.py"


def test_every_public_name_is_in_the_manual():
    manual = "".join((reference_pages.DOCS / name).read_text(encoding="utf-8") for name in ("api.md", "plugin-api.md"))
    for module in (suffice, suffice.bench, suffice.fits, suffice.testing):
        for name in module.__all__:
            assert f"::: {module.__name__}.{name}\n" in manual or f"`{name}`" in manual
