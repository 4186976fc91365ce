"""Whatever happens to a job, its answers, its settings and its bound stay true. A benchmark runs this for longer."""

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis.stateful import run_state_machine_as_test

from core.histories.machine import JobMachine

pytestmark = pytest.mark.slow


def test_a_job_stays_true_through_any_history():
    short = settings(
        max_examples=4, stateful_step_count=25, suppress_health_check=list(HealthCheck), phases=[Phase.generate]
    )
    run_state_machine_as_test(JobMachine, settings=short)
    assert JobMachine.n_bounds > 5
