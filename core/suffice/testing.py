"""The contract for components, as checks that plugin authors run in their own tests."""

import functools
from collections.abc import Callable, Mapping
from typing import Any

import attrs

from suffice.base.errors import SufficeError
from suffice.conformance.checks import checks_of, ordinary_use
from suffice.conformance.subject import Subject, subjects_named

__all__ = ["Check", "checks"]


@attrs.frozen
class Check:
    """One named check of one component. Calling it raises `AssertionError`, saying what to change.

    Attributes:
        name: Such as `"cold_start"`.
        component: The kind and the name of the component.
    """

    name: str
    component: str
    _run: Callable[[], None] = attrs.field(repr=False)
    _advice: str = attrs.field(repr=False)
    _ordinary_use: Callable[[], None] = attrs.field(repr=False)

    def __call__(self) -> None:
        if (error := _failure(self._run)) is None:
            return
        is_general = repr(_failure(self._ordinary_use)) == repr(error)
        cause = str(error) if isinstance(error, AssertionError | SufficeError) else f"{type(error).__name__}: {error}"
        advice = "This happens in ordinary use too, so fix it first." if is_general else self._advice
        raise AssertionError(f"{cause.removesuffix(' Fix it, or choose another.')} {advice}") from error

    def __str__(self) -> str:
        return f"{self.component}: {self.name}"


def checks(name: str, settings: Mapping[str, Any] | None = None) -> list[Check]:
    """The checks that apply to an installed component, or to every component of a package.

    Args:
        name: The name of a component or of a package.
        settings: Settings to check it with, in place of its defaults.
    """
    return [check for subject in subjects_named(name, settings) for check in _checks_of(subject)]


def _checks_of(subject: Subject) -> list[Check]:
    def made(check: Callable[[Subject], None]) -> Check:
        run = functools.partial(check, subject)
        without = functools.partial(ordinary_use, subject, check)
        return Check(check.__name__, str(subject), run, check.__doc__ or "", without)

    return [made(check) for check in checks_of(subject)]


def _failure(run: Callable[[], None]) -> Exception | None:
    try:
        run()
    except Exception as error:
        return error
    return None
