"""The default features."""

from typing import Any

import attrs

from suffice import Encoding
from suffice_plugins._extras import install_command
from suffice_plugins.features import _columns, _pictures, _sentences
from suffice_plugins.features._models import IMAGE_MODEL
from suffice_plugins.features._table import PLAIN, encode_table, kinds_of

_TEXT_TIP = "Texts are read by TF-IDF. With --features embedding they usually need fewer answers."
_IMAGE_TIP = "Images are read as reduced pixels. A pretrained model usually needs fewer answers. To get one, run: "


@attrs.frozen
class Auto:
    """Numbers filled and standardised, categories one-hot, texts by TF-IDF, images by a model if installed.

    Identifiers and constant columns are left out. A sparse matrix is taken as it is.
    """

    def encode(self, data: Any) -> Encoding:
        by_column = kinds_of(data)
        kinds = set(by_column.values())
        learners = dict(PLAIN)
        tips = [_text_tip()] if "text" in kinds else []
        if "image" in kinds and _pictures.can_embed():
            learners["image"] = _columns.images(_pictures.PictureModel(IMAGE_MODEL))
        elif "image" in kinds:
            tips.append(_IMAGE_TIP + install_command("image"))
        encoding = encode_table(data, by_column, learners)
        return attrs.evolve(encoding, tips=tuple(tips))


@attrs.frozen
class Pixels:
    """As `auto`, with images always as 16 × 16 pixels. Needs no download."""

    def encode(self, data: Any) -> Encoding:
        return encode_table(data, kinds_of(data), PLAIN)


def _text_tip() -> str:
    return _TEXT_TIP if _sentences.can_embed() else f"{_TEXT_TIP} That needs: {install_command('text')}"
