"""Pretrained models for texts and images."""

from typing import Any

import attrs

from suffice import Encoding, InputError
from suffice_plugins._settings import count
from suffice_plugins.features import _columns, _pictures, _sentences
from suffice_plugins.features._table import PLAIN, encode_table, kinds_of


@attrs.frozen
class Embedding:
    """As `auto`, with pretrained models for the texts (extra `text`) and the images (extra `image`).

    Args:
        model: A Hugging Face name or a folder, for the texts if there are any, or else for the images.
        image_model: The same for the images, where there are both.
        image_size: The side in pixels at which the model sees each image. Smaller is quicker.
    """

    model: str | None = attrs.field(
        default=None, validator=attrs.validators.optional(attrs.validators.instance_of(str))
    )
    image_model: str | None = attrs.field(
        default=None, validator=attrs.validators.optional(attrs.validators.instance_of(str))
    )
    image_size: int = attrs.field(default=224, validator=count(16))

    def encode(self, data: Any) -> Encoding:
        by_column = kinds_of(data)
        kinds, learners = set(by_column.values()), dict(PLAIN)
        if not kinds & {"text", "image"}:
            raise InputError("There is no column of texts or images to embed. Mark one with --kind COLUMN=text.")
        if "text" in kinds:
            learners["text"] = _columns.sentences(_sentences.SentenceModel(self.model or _sentences.DEFAULT_MODEL))
        if "image" in kinds:
            name = self.image_model or (None if "text" in kinds else self.model) or _pictures.DEFAULT_MODEL
            learners["image"] = _columns.images(_pictures.PictureModel(name, self.image_size))
        return encode_table(data, by_column, learners)
