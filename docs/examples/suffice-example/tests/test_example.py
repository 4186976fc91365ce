import pytest

import suffice.testing


@pytest.mark.parametrize("check", suffice.testing.checks("suffice-example"), ids=str)
def test_contract(check):
    check()
