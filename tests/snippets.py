"""Finds and runs the snippets of a manual's page. python tests/snippets.py freezes today's, for a release."""

import re
import shlex
import shutil
import tomllib
from pathlib import Path

import suffice
from helpers import flowers, write_csv

ROOT = Path(__file__).parents[1]
FROZEN = ROOT / "tests/released/manual"
_BLOCK = re.compile(r'^```(python|sh|toml)(?: title="(.+?)")?\n(.*?)^```', re.MULTILINE | re.DOTALL)
_INCLUDE = re.compile(r'--8<-- "(.+)"')


def snippets_of(page, root=ROOT):
    """The language, title and code of each, with the files that it includes."""
    text = _INCLUDE.sub(lambda found: (root / found[1]).read_text(encoding="utf-8"), page.read_text(encoding="utf-8"))
    return _BLOCK.findall(text)


def pages(root=ROOT):
    return [page for page in [*sorted(root.glob("docs/*.md")), root / "README.md"] if snippets_of(page, root)]


def run(page, cli):
    """In the working folder, in the page's order."""
    write_csv("flowers.csv", flowers().assign(label=""))
    write_csv("labelled.csv", flowers())
    names = {"__name__": "snippet"}
    for language, title, code in snippets_of(page):
        if title:
            Path(title).write_text(code, encoding="utf-8")
        elif language == "toml":
            assert suffice.Loop(flowers(), config=tomllib.loads(code)).ask().rows
        elif language == "python":
            exec(code, names)
        for line in (line for line in code.splitlines() if language == "sh" and line.startswith("suffice ")):
            if line.startswith("suffice audit"):
                cli("label", "flowers.csv", typed="a\nb\n")
            ran = cli(*shlex.split(line, comments=True)[1:])
            assert ran.code == 0, f"{line}: {ran.err}"


def freeze(root=ROOT):
    shutil.rmtree(FROZEN, ignore_errors=True)
    FROZEN.mkdir()
    for page in pages(root):
        blocks = []
        for language, title, code in snippets_of(page, root):
            heading = f'{language} title="{title}"' if title else language
            blocks.append(f"```{heading}\n{code}```\n")
        (FROZEN / page.name).write_text("\n".join(blocks), encoding="utf-8")


if __name__ == "__main__":
    freeze()
