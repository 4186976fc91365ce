"""How an image model wants its pixels, from its `preprocessor_config.json`."""

from collections.abc import Mapping
from typing import Any

import attrs
import numpy as np

from suffice import Floats, InputError
from suffice_plugins.features._models import ModelFiles

# Most models are trained on ImageNet: its side, channel means and deviations stand in where a model names none.
_SIDE = 224
_MEAN = (0.485, 0.456, 0.406)
_DEVIATION = (0.229, 0.224, 0.225)
BICUBIC = 3  # Pillow's number for the filter, which these files use too
_BRIGHTEST = 255


@attrs.frozen
class ImageRecipe:
    side: int = _SIDE
    resample: int = BICUBIC
    scale: float = 1 / _BRIGHTEST
    mean: tuple[float, ...] = _MEAN
    deviation: tuple[float, ...] = _DEVIATION
    blue_first: bool = False

    def applied(self, pixels: Floats) -> Floats:
        """From levels of 0 to 255, with the channels last."""
        values = (pixels * self.scale - self.mean) / self.deviation
        return np.asarray(values[..., ::-1] if self.blue_first else values)


def image_recipe(files: ModelFiles, side: int | None) -> ImageRecipe:
    # The pinned model's file says just what the defaults say.
    own = {} if files.is_pinned else files.settings("preprocessor_config.json")
    blue_first = bool(own.get("do_flip_channel_order"))
    # MobileViT, which takes blue first, has no step that normalises.
    normalises = own.get("do_normalize", not blue_first)
    try:
        return ImageRecipe(
            side or _side(own),
            int(own.get("resample", BICUBIC)),
            float(own.get("rescale_factor", 1 / _BRIGHTEST)) if own.get("do_rescale", True) else 1.0,
            _channels(own.get("image_mean", _MEAN) if normalises else 0),
            _channels(own.get("image_std", _DEVIATION) if normalises else 1),
            blue_first,
        )
    except (TypeError, ValueError) as error:
        raise InputError(f"Cannot use the settings of the model {files.name!r} ({error!r}). Choose another.") from error


def _side(own: Mapping[str, Any]) -> int:
    """The side of what reaches the model: after the crop, if there is one."""
    size = (own.get("do_center_crop", True) and own.get("crop_size")) or own.get("size") or _SIDE
    return int(size.get("height") or size.get("shortest_edge") or _SIDE) if isinstance(size, Mapping) else int(size)


def _channels(values: Any) -> tuple[float, ...]:
    return tuple(np.broadcast_to(np.asarray(values, dtype=float), len(_MEAN)).tolist())
