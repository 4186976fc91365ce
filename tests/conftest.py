import gc
import os

# Tests run side by side, and threads inside each would only fight over the cores.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"):
    os.environ.setdefault(variable, "1")
# Many tests start a process, which would otherwise compile pandas and scikit-learn anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

import attrs  # noqa: E402
import hypothesis  # noqa: E402
import pytest  # noqa: E402

from helpers import flowers, write_csv  # noqa: E402
from suffice.cli.main import main  # noqa: E402

hypothesis.settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
hypothesis.settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # or each full collection would walk through all the imported libraries


@attrs.frozen
class Ran:
    code: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("SUFFICE_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs a command in this process, with `typed` as its standard input."""

    def run(*arguments, typed=""):
        import io

        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        capsys.readouterr()
        code = main([str(argument) for argument in arguments])
        return Ran(code, *capsys.readouterr())

    return run


@pytest.fixture
def labelled_file(tmp_path):
    return write_csv(tmp_path / "labelled.csv", flowers())


@pytest.fixture
def blank_file(tmp_path):
    return write_csv(tmp_path / "flowers.csv", flowers().assign(label=""))
