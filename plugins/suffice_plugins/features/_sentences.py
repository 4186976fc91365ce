"""Sentence embeddings through onnxruntime."""

import functools
import hashlib
from collections.abc import Sequence
from typing import Any

import numpy as np

from suffice import Floats, InputError
from suffice_plugins._extras import require
from suffice_plugins.features._cache import cached_vectors
from suffice_plugins.features._models import fingerprint, model_file

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_MOST_TOKENS = 256
_MOST_CHARACTERS = 20 * _MOST_TOKENS


class SentenceModel:
    """The mean of the token vectors, scaled to length 1."""

    def __init__(self, name: str) -> None:
        require("text", "onnxruntime", "tokenizers", "huggingface_hub")
        self._name = name
        self._weights = model_file(name, ["onnx/model.onnx", "model.onnx"])
        self._vocabulary = model_file(name, ["tokenizer.json"])

    def __call__(self, texts: Sequence[str]) -> Floats:
        texts = [text[:_MOST_CHARACTERS].encode("utf-8", "replace").decode() for text in texts]
        keys = [hashlib.blake2b(text.encode(), digest_size=16).digest() for text in texts]
        return cached_vectors(fingerprint(self._weights, _MOST_TOKENS), texts, keys, self._embed, batch=32)

    @functools.cached_property
    def _loaded(self) -> tuple[Any, Any]:
        import onnxruntime
        import tokenizers

        try:
            tokenizer: Any = tokenizers.Tokenizer.from_file(str(self._vocabulary))
            if hasattr(tokenizer, "compile"):  # tokenizers 1.0 and later
                tokenizer.padding = tokenizer.truncation = None
                tokenizer = tokenizer.compile()
            else:
                tokenizer.no_padding()
                tokenizer.no_truncation()
            return tokenizer, onnxruntime.InferenceSession(str(self._weights), providers=["CPUExecutionProvider"])
        except Exception as error:  # both libraries raise plain exceptions
            raise InputError(f"Cannot load the model {self._name!r}: {error}. Download it again.") from error

    def _embed(self, texts: list[str]) -> Floats:
        tokenizer, session = self._loaded
        lines = [list(tokenizer.encode(text).ids) for text in texts]
        lines = [line if len(line) <= _MOST_TOKENS else [*line[: _MOST_TOKENS - 1], line[-1]] for line in lines]
        ids, mask = np.zeros((2, len(lines), max(map(len, lines))), dtype=np.int64)
        for row, line in enumerate(lines):
            ids[row, : len(line)], mask[row, : len(line)] = line, 1
        offered = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        output = session.run(None, {each.name: offered[each.name] for each in session.get_inputs()})[0]
        vectors = (output * mask[:, :, None]).sum(axis=1) if output.ndim == 3 else output
        return np.asarray(vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12))
