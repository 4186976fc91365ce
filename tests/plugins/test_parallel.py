"""Work in parts uses the cores."""

import threading

import pytest
from threadpoolctl import ThreadpoolController

from suffice_plugins._numerics import parallel


@pytest.fixture
def no_blas(monkeypatch):
    monkeypatch.setattr(parallel, "_blas", lambda: ThreadpoolController().select(user_api="none"))
    monkeypatch.setattr("joblib.cpu_count", lambda: 3)
    for variable in ("OMP_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        monkeypatch.delenv(variable, raising=False)


def test_all_cores_work_where_no_blas_is_found(no_blas):
    together = threading.Barrier(3, timeout=5)
    assert sorted(parallel.on_all_cores(lambda part: together.wait(), range(3), "")) == [0, 1, 2]


def test_the_users_limit_holds_there_too(no_blas, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    threads = parallel.on_all_cores(lambda part: threading.Event().wait(0.01) or threading.get_ident(), range(3), "")
    assert len(set(threads)) == 1
