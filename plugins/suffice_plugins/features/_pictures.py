"""Images as numbers: through a pretrained model, or as reduced pixels."""

import functools
import hashlib
import importlib.util
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from suffice import Floats, InputError, open_image, progress
from suffice_plugins._extras import require
from suffice_plugins.features._cache import cached_vectors
from suffice_plugins.features._models import fingerprint, model_file

DEFAULT_MODEL = "facebook/dinov2-small"
_LIBRARIES = ("torch", "transformers")
_PIXELS = 16
# ImageNet's channel means and deviations, which such models are trained with.
_MEAN, _DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])


def can_embed() -> bool:
    return all(map(importlib.util.find_spec, _LIBRARIES))


def pixels(paths: Sequence[Path]) -> Floats:
    return np.array([_square(path, _PIXELS).ravel() for path in progress(paths, "Reading images")])


class PictureModel:
    """A vision model's pooled output, scaled to length 1."""

    def __init__(self, name: str, size: int) -> None:
        require("image", *_LIBRARIES)
        self._name, self._size = name, size
        model_file(name, ["config.json"])
        self._weights = model_file(name, ["model.safetensors"])

    def __call__(self, paths: Sequence[Path]) -> Floats:
        keys = [
            hashlib.blake2b(path.read_bytes(), digest_size=16).digest() for path in progress(paths, "Reading images")
        ]
        return cached_vectors(fingerprint(self._weights, self._size), paths, keys, self._embed, batch=16)

    @functools.cached_property
    def _model(self) -> Any:
        import transformers

        transformers.utils.logging.disable_progress_bar()
        try:
            return transformers.AutoModel.from_pretrained(self._weights.parent, trust_remote_code=False).eval()
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot load the model {self._name!r}: {error}. Download it again.") from error

    def _embed(self, paths: list[Path]) -> Floats:
        import torch

        batch = np.array([(_square(path, self._size) - _MEAN) / _DEVIATION for path in paths], dtype=np.float32)
        with torch.inference_mode():
            pooled = self._model(pixel_values=torch.from_numpy(batch).permute(0, 3, 1, 2)).pooler_output
        vectors = pooled.reshape(len(paths), -1).numpy()
        return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12))


def _square(path: Path, size: int) -> Floats:
    """The whole image, squeezed and not cropped, since what decides the class may lie at the edge."""
    return np.asarray(open_image(path, 2 * size).resize((size, size)), dtype=np.float64) / 255
