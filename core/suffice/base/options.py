"""What a user settles about a job. `Loop` documents each option."""

from typing import Any

import attrs


@attrs.frozen(kw_only=True, eq=False)
class Options:
    labels: Any = None
    classes: Any = None
    config: Any = None
    seed: int = 0
    label_cost: Any = None
    error_cost: Any = None
    cost_matrix: Any = None
    max_questions: int | None = None
    max_error_rate: float | None = None
    confidence_level: float = 0.95
    labellers: Any = None
    guesses: Any = None
    guess_confidence: Any = None
    max_cost: float | None = None
    tolerance: float | str | None = None
    # Set by a job, never by a caller of `Loop`.
    former_labellers: Any = ()
    decimal: str = "."
    is_open_to_all: bool = False
    fallible: bool = False
    trust: Any = ()

    @staticmethod
    def among(settings: Any) -> "Options":
        """From a mapping that may hold other things too. None leaves an option at its default."""
        return Options(
            **{name: settings[name] for name in attrs.fields_dict(Options) if settings.get(name) is not None}
        )
