"""Components that hold other components."""

from collections.abc import Iterator
from typing import Any, Literal, TypeAlias

import attrs

Kind: TypeAlias = Literal[
    "utility", "classifier", "estimator", "stopping", "loss", "features", "audit", "consensus", "oracle"
]

_KIND_KEY = "suffice_kind"


def component(kind: Kind, default: Any = None) -> Any:
    """An attrs field that holds another component, or a tuple of them.

    A config may then give names and tables for it, and the registry builds the components. Each one's
    `validate` is called too, unless it may be meant for a classifier that the holder brings.

    Args:
        kind: `"utility"`, `"classifier"`, `"estimator"`, `"stopping"`, `"loss"`, `"features"`, `"audit"` or
            `"consensus"`.
        default: A name such as `"logistic"`, a table with a name and settings, an object, a tuple of these, or None.
    """
    return attrs.field(default=default, metadata={_KIND_KEY: kind})


def kind_held(field: "attrs.Attribute[Any]") -> Kind | None:
    return field.metadata.get(_KIND_KEY)


def with_parts(holder: Any) -> Iterator[Any]:
    """The component, then the parts at any depth that must suit the loop's own classifier and pool."""
    yield holder
    fields = attrs.fields(type(holder)) if attrs.has(type(holder)) else ()
    held = [(kind, getattr(holder, field.name)) for field in fields if (kind := kind_held(field))]
    classifiers = [value for kind, value in held if kind == "classifier" and value is not None]
    for value in classifiers or [value for _, value in held if value is not None]:
        for part in value if isinstance(value, tuple) else (value,):
            yield from with_parts(part)
