"""Images as numbers: through a pretrained model, or as reduced pixels."""

import functools
import hashlib
import importlib.util
import inspect
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from suffice import Floats, InputError, open_image, progress
from suffice_plugins._extras import require
from suffice_plugins.features._cache import cached_vectors
from suffice_plugins.features._image_recipe import BICUBIC, image_recipe
from suffice_plugins.features._models import ModelFiles

_LIBRARIES = ("torch", "transformers")
_PIXELS = 16
# Weights that only training uses, so a file may lack them.
_UNUSED = ("mask_token", "num_batches_tracked")


def can_embed() -> bool:
    return all(map(importlib.util.find_spec, _LIBRARIES))


def pixels(paths: Sequence[Path]) -> Floats:
    return np.array([_square(path, _PIXELS).ravel() / 255 for path in progress(paths, "Reading images")])


class PictureModel:
    """A vision model's pooled output, or without a trained pooler its last layer, scaled to length 1."""

    def __init__(self, name: str, size: int | None = None) -> None:
        require("image", *_LIBRARIES)
        self.files = ModelFiles(name, ["model.safetensors"])
        config = self.files.file("config.json")
        self._recipe = image_recipe(self.files, size)
        if self.files.is_pinned:
            self._fingerprint = self.files.pinned_fingerprint(self._recipe.side)
        else:
            self._fingerprint = self.files.fingerprint(self._recipe, config)

    def __call__(self, paths: Sequence[Path]) -> Floats:
        keys = [
            hashlib.blake2b(path.read_bytes(), digest_size=16).digest() for path in progress(paths, "Reading images")
        ]
        return cached_vectors(self._fingerprint, paths, keys, self._embed, batch=16)

    @functools.cached_property
    def _loaded(self) -> tuple[Any, bool]:
        """The model, and whether its pooler can be trusted: transformers makes up the weights that a file lacks."""
        import transformers

        name = self.files.name
        logging = transformers.utils.logging
        logging.disable_progress_bar()
        verbosity = logging.get_verbosity()
        logging.set_verbosity_error()  # its report on missing weights is acted on below
        try:
            model, report = transformers.AutoModel.from_pretrained(
                self.files.weights.parent, trust_remote_code=False, output_loading_info=True
            )
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(f"Cannot load the model {name!r}: {error}. Download it again.") from error
        finally:
            logging.set_verbosity(verbosity)
        missing = [key for key in report["missing_keys"] if not key.endswith(_UNUSED)]
        if needed := [key for key in missing if "pooler" not in key.split(".")]:
            raise InputError(f"The model {name!r} has no trained weights for {min(needed)}. Choose another.")
        # A model of both images and texts, such as CLIP, has a part for each.
        return getattr(model, "vision_model", model).float().eval(), not missing

    def _embed(self, paths: list[Path]) -> Floats:
        import torch

        model, has_pooler = self._loaded
        recipe = self._recipe
        batch = np.array([recipe.applied(_square(path, recipe.side, recipe.resample)) for path in paths], np.float32)
        options = {"pixel_values": torch.from_numpy(batch).permute(0, 3, 1, 2)}
        if "interpolate_pos_encoding" in inspect.signature(model.forward).parameters:
            options["interpolate_pos_encoding"] = recipe.side != getattr(model.config, "image_size", recipe.side)
        with torch.inference_mode():
            output = model(**options)
            pooled = getattr(output, "pooler_output", None) if has_pooler else None
            vectors = (_last_layer(model, output) if pooled is None else pooled).reshape(len(paths), -1).numpy()
        return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12))


def _last_layer(model: Any, output: Any) -> Any:
    """The class token if the model has one, or else the mean over the image."""
    hidden = output.last_hidden_state
    if hidden.ndim == 4:  # a convolutional network: channels, then height and width
        return hidden.mean(dim=(2, 3))
    has_class_token = any(name.endswith("cls_token") for name, _ in model.named_parameters())
    return hidden[:, 0] if has_class_token else hidden.mean(dim=1)


def _square(path: Path, size: int, resample: int = BICUBIC) -> Floats:
    """The whole image, squeezed and not cropped, since what decides the class may lie at the edge."""
    return np.asarray(open_image(path, 2 * size).resize((size, size), resample), dtype=np.float64)
