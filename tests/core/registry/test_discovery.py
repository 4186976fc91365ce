import json
import textwrap

import numpy as np
import pytest

import suffice
import suffice.testing
from helpers import blobs
from suffice.bench.experiment import read_experiment
from suffice.registry.config import preset_names, resolve
from suffice.registry.discovery import Registry
from suffice.registry.migrate import upgraded_config

GOOD = """
import attrs, suffice

@attrs.frozen
class Last:
    '''The last rows first.'''
    def scores(self, state, candidates):
        return {scores}

@suffice.hookimpl
def {hook}:
    return suffice.Plugin(api={api}, utilities={{"{name}": Last, {more}}})
"""

NAMESAKES = """
import attrs, suffice, suffice_plugins

@suffice.hookimpl
def suffice_plugin():
    fields = attrs.asdict(suffice_plugins.suffice_plugin(), recurse=False)
    del fields["api"]
    return suffice.Plugin(api=1, **{field: dict.fromkeys(names, lambda: 1 / 0) for field, names in fields.items()})
"""


def source(scores="candidates * 1.0", hook="suffice_plugin()", api=1, name="last", more=""):
    return GOOD.format(**locals())


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays a package out as an installer would."""

    def install(package, code):
        module = f"{package.replace('-', '_')}_{abs(hash(tmp_path))}"
        (tmp_path / f"{module}.py").write_text(textwrap.dedent(code), encoding="utf-8")
        info = tmp_path / f"{package.replace('-', '_')}-1.0.dist-info"
        info.mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n", encoding="utf-8")
        (info / "entry_points.txt").write_text(f"[suffice]\nplugin = {module}\n", encoding="utf-8")
        monkeypatch.syspath_prepend(tmp_path)

    return install


def first_row(utility):
    return suffice.Loop(blobs(9)[0], config={"utility": utility}).ask().rows[0]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("import a_library_that_is_missing", "a_library_that_is_missing"),
        ("raise SystemExit(3)", "SystemExit"),
        ("def (", "SyntaxError"),
        ("", "suffice_plugin"),
        (source(api="1 / 0"), "ZeroDivisionError"),
        (source(api=2), "api 2"),
        (source(hook="suffice_plugins()"), "suffice_plugins"),
        (source(hook="suffice_plugin(registry)"), "registry"),
        (source(name="half", more="'other': Last()"), "instance"),
        (source(name="half", more="'other': dict"), "no method scores"),
    ],
)
def test_a_broken_plugin_is_reported_and_harms_nothing(install, cli, code, cause):
    install("a-broken", code)
    install("b-good", source())
    assert first_row("last") == 8
    listed = json.loads(cli("plugins", "--json").out)
    [broken] = listed["broken"]
    assert (broken["package"], cause in broken["cause"]) == ("a-broken", True)
    assert "a-broken" not in {component["package"] for component in listed["components"]}
    assert "a-broken" in cli("plugins").out


def test_a_clash_names_both_packages_and_the_package_settles_it(install):
    install("one", source(more="'lc': Last"))
    install("two", source(scores="-1.0 * candidates"))
    assert (first_row("one:lc"), first_row("one:last"), first_row("two:last")) == (8, 8, 0)
    with pytest.raises(suffice.InputError, match="'one:last' or 'two:last'"):
        first_row("last")
    with pytest.raises(suffice.InputError, match="'one:lc' or 'suffice:lc'"):
        first_row("lc")


def test_the_allowlist_keeps_others_from_being_imported(install, monkeypatch):
    install("wanted", source())
    install("unwanted", "raise RuntimeError")
    monkeypatch.setenv("SUFFICE_PLUGINS", "Wanted")
    assert {each.package for each in Registry().components} == {"suffice", "wanted"}
    assert Registry().broken == []


@pytest.mark.parametrize(
    ("scores", "cause"),
    [("1 / 0", "ZeroDivisionError"), ("candidates * float('nan')", "NaN"), ("[1.0]", "shape"), ("'no'", "not numbers")],
)
def test_a_failing_component_is_named_and_never_replaced(install, scores, cause):
    install("faulty", source(scores=scores))
    with pytest.raises(suffice.PluginError, match=f"utility 'last' of the plugin faulty.*{cause}"):
        first_row("last")


def test_a_component_cannot_change_the_state():
    class Vandal:
        def scores(self, state, candidates):
            state.features[0] = 0
            return np.zeros(len(candidates))

    with pytest.raises(suffice.PluginError, match="read-only"):
        first_row(Vandal())


def test_a_plugin_authors_slips_are_named(install):
    install("mine", source(scores="suffice.look_ahead(state, candidates, lambda future: future.view.scores.sum())"))
    install("typed", source(name="typed").replace("    def scores", "    far: float = 1.0\n    def scores"))
    with pytest.raises(suffice.PluginError, match=r"ValueError at .*mine_\d+\.py:8: a measure must give one number"):
        first_row("last")
    with pytest.raises(suffice.InputError, match="far must be a number; got 'big'"):
        first_row({"name": "typed", "far": "big"})
    with pytest.raises(suffice.InputError, match=r'but a stopping rule.*stop = \["budget"\]'):
        first_row("budget")


@pytest.mark.slow
def test_namesakes_of_every_built_in_break_nothing_that_is_built_in(install):
    built_in = Registry().components
    configs = [(preset, "classes") for preset in preset_names()] + [("auto", "numbers"), ("emoc", "numbers")]
    configs += [({"utility": each.full_name}, "classes") for each in built_in if each.name in ("bandit", "density")]
    before = [resolve(config, Registry(), target).table for config, target in configs]
    install("a-namesake", NAMESAKES)
    registry = Registry()
    assert len(registry.components) == 2 * len(built_in)
    for (config, target), table in zip(configs, before, strict=True):
        assert resolve(config, registry, target).table == table
        assert resolve(table, registry, target).table == table
    for name in ("bandit", "freytag", "kottke", "modern", "prior", "quick"):
        assert "a-namesake" not in repr(read_experiment(name).strategies)
    for check in suffice.testing.checks("suffice:student"):
        check()


@pytest.mark.parametrize("code", [source(), source().replace("@attrs.frozen", "")], ids=["attrs", "plain"])
def test_a_later_install_does_not_change_a_job(install, tmp_path, code):
    rows, _ = blobs(9)
    install("one", code)
    suffice.Loop(rows, config={"utility": "last"}, job=tmp_path / "job").ask()
    install("two", source(scores="-1.0 * candidates"))
    assert suffice.Loop(rows, job=tmp_path / "job").scores().argmax() == 8


def test_a_released_config_keeps_its_meaning(install):
    install("mine", source(name="coreset", more='"margin": Last'))
    registry = Registry()
    arms = [{"name": name} for name in ("margin", "coreset", "suffice:coreset", "badge")]
    stored = {"classifier": {"name": "parzen"}, "utility": {"name": "suffice:bandit", "arms": arms}, "copies": "share"}
    table = upgraded_config(stored, registry, "classes")
    meant = ["suffice:margin", "mine:coreset", "suffice:coreset", "suffice:badge"]
    assert [arm["name"] for arm in resolve(table, registry).table["utility"]["arms"]] == meant
    assert [table["copies"], table["audit"]["name"]] == ["suffice:share", "suffice:thrifty"]
    assert upgraded_config(table, registry, "classes") == table
    assert upgraded_config({}, registry, "numbers")["consensus"]["name"] == "suffice:precision"
    assert upgraded_config({"utility": {"name": "gone"}}, registry, "classes")["utility"] == {"name": "gone"}
