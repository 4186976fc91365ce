"""Features for suffice."""

from typing import Any

import attrs
import pandas as pd

import suffice


@attrs.frozen
class Example:
    """The columns of numbers, scaled from 0 to 1, with gaps in the middle."""

    def encode(self, data: Any) -> suffice.Encoding:
        table = pd.DataFrame(data)
        names = [name for name, kind in suffice.column_kinds(table).items() if kind == "number"]
        if not names:
            raise suffice.InputError("These features need a column of numbers. Choose others.")
        low = table[names].min()
        high = table[names].max()

        def transform(rows: Any) -> suffice.Matrix:
            return ((pd.DataFrame(rows)[names] - low) / (high - low)).fillna(0.5).to_numpy()

        return suffice.Encoding(transform(table), transform=transform)


@suffice.hookimpl
def suffice_plugin() -> suffice.Plugin:
    return suffice.Plugin(api=1, features={"example": Example})
