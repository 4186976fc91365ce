"""Fits without their pool, which can only predict."""

from collections.abc import Callable
from typing import Any

import attrs

from suffice import Matrix, Outputs
from suffice.fits import Detaching, offers


@attrs.frozen(eq=False)
class Detached:
    """`predict` must not be a closure over the fit."""

    predict: Callable[[Matrix, Any], Outputs]


def detached(fit: Any) -> Any:
    return fit.detached() if offers(fit, Detaching) else fit
