"""The default features."""

from typing import Any

import attrs

from suffice import Encoding
from suffice_plugins.features._table import PLAIN, encode_table


@attrs.frozen
class Auto:
    """Numbers filled and standardised, categories one-hot, texts by TF-IDF. Needs no download.

    Identifiers and constant columns are left out. A sparse matrix is taken as it is.
    """

    def encode(self, data: Any) -> Encoding:
        return encode_table(data, PLAIN)
