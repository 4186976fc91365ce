"""What docs/architecture.md promises of the source, beyond the layers that import-linter holds."""

import ast
import collections
import graphlib
import re
from pathlib import Path

ROOT = Path(__file__).parents[1]
CORE = ROOT / "core/suffice"


def core_files_with(pattern, *except_in):
    paths = (path for path in CORE.rglob("*") if path.suffix in (".py", ".js", ".html"))
    outside = (path for path in paths if not {*path.parts, path.stem} & {*except_in, "migrate"})
    return [str(path.relative_to(CORE)) for path in outside if re.search(pattern, path.read_text("utf-8"))]


def test_few_files_ask_which_kind_of_target_a_job_has():
    by_class = r"isinstance\([^)]*\b(Numbers|Classes|NumberState|ClassState)\b|\bSimulatedNumbers\("
    by_name = r"""(==|!=|if) "(numbers|classes)"( if|:|$)|"numbers" if|get\("tolerance"\) is|\.tolerance\b"""
    by_need = r"(if|not) \S+\.least_classes\b(:| and)"
    askers = core_files_with(f"{by_class}|{by_name}|{by_need}", "targets", "static")
    assert 0 < len(askers) <= 5, askers


def test_few_files_name_the_error_rate():
    assert sorted(core_files_with("max_error_rate", "goals")) == ["api/label.py", "api/loop.py"]


def test_the_engines_files_do_not_name_each_other_in_a_circle():
    named = {}
    for path in (CORE / "engine").rglob("*.py"):
        module = ".".join(path.relative_to(CORE.parent).with_suffix("").parts).removesuffix(".__init__")
        imports = [node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.ImportFrom)]
        named[module] = {
            name for node in imports for alias in node.names for name in (node.module, f"{node.module}.{alias.name}")
        }
        named[module].discard("suffice.engine")
    assert "suffice.engine.protocols" in named["suffice.engine.state"]
    graphlib.TopologicalSorter(named).prepare()


def test_no_class_name_means_two_things():
    homes = collections.defaultdict(list)
    for path in (*CORE.rglob("*.py"), *(ROOT / "plugins").rglob("*.py")):
        if "templates" not in path.parts:
            for name in re.findall(r"(?m)^class _?(\w+)", path.read_text("utf-8")):
                homes[name].append(path.name)
    assert {name: files for name, files in homes.items() if len(files) > 1} == {}
