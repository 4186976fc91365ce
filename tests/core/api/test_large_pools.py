"""Memory, measured in a process of its own."""

import subprocess
import sys

import pytest

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory from /proc"),
]


def peak_gigabytes(data, config, batch=1):
    program = f"""if True:
        import numpy as np, scipy.sparse, suffice
        rng = np.random.default_rng(0)
        data = {data}
        loop = suffice.Loop(data, config={config!r}, label_cost=1, error_cost=20)
        for _ in range({3 if batch == 1 else 2}):
            rows = loop.ask({batch}).rows
            assert len(set(rows)) == {batch}
            for row in rows:
                loop.tell(row, int(data[row, 0] > 0) if {batch} > 1 else row % 2)
        loop.result()
        print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
    """
    return int(subprocess.check_output([sys.executable, "-c", program])) / 1024**2


@pytest.mark.parametrize("config", ["paper", "emoc"])
def test_a_kernel_strategy_builds_no_square_matrix(config):
    # Such a matrix would take 3.2 GB.
    assert peak_gigabytes("rng.normal(size=(20_000, 50))", config) < 1


@pytest.mark.parametrize("config", [None, "paper"])
def test_a_wide_sparse_matrix_stays_sparse(config):
    # Dense, it would take 2 GB.
    cells = "(np.ones(100_000), (np.arange(100_000) % 5_000, rng.integers(50_000, size=100_000)))"
    assert peak_gigabytes(f"scipy.sparse.csr_matrix({cells}, shape=(5_000, 50_000))", config) < 1.2


def test_a_batch_of_500_from_200000_rows():
    assert peak_gigabytes("rng.normal(size=(200_000, 5))", None, batch=500) < 2
