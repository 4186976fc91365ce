import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from suffice.engine.audit.bounds import upper_bound


def chance_of_ever_failing(population, count, risk):
    """Exactly, over all orders of the rows, for someone who looks after every answer."""
    alive, failed = {0: 1.0}, 0.0
    for sampled in range(population):
        after = {}
        for wrong, chance in alive.items():
            next_is_wrong = (count - wrong) / (population - sampled)
            for found, step in ((wrong + 1, next_is_wrong), (wrong, 1 - next_is_wrong)):
                if step > 0:
                    after[found] = after.get(found, 0) + chance * step
        alive = {w: p for w, p in after.items() if upper_bound(population, sampled + 1, w, risk) >= count}
        failed += sum(after.values()) - sum(alive.values())
    return failed


@pytest.mark.slow
@pytest.mark.parametrize("count", [1, 2, 5, 13, 21, 40, 79])
@pytest.mark.parametrize("risk", [0.05, 0.3])
def test_the_bound_holds_under_a_look_after_every_answer(count, risk):
    assert chance_of_ever_failing(80, count, risk) <= risk + 1e-12


def test_the_bound_is_not_idle():
    assert chance_of_ever_failing(80, 21, 0.3) > 0.15


@given(st.integers(1, 3000), st.floats(0, 1), st.floats(0, 1))
def test_the_bound_is_possible_and_no_tighter_than_one_exact_look(population, sampled_share, wrong_share):
    sampled = int(population * sampled_share)
    wrong = int(sampled * wrong_share**3)
    bound = upper_bound(population, sampled, wrong, 0.05)
    assert wrong <= bound <= population - (sampled - wrong)
    if bound < population - (sampled - wrong):
        assert stats.hypergeom.cdf(wrong, population, bound + 1, sampled) <= 0.05 + 1e-9
