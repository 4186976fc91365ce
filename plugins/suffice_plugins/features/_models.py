"""Finds the files of a pretrained model: in a folder, or by name on Hugging Face."""

import hashlib
import itertools
import json
import mmap
import re
from collections.abc import Sequence
from http import HTTPStatus
from pathlib import Path
from typing import Any

from suffice import InputError

TEXT_MODEL = "Xenova/all-MiniLM-L6-v2"
IMAGE_MODEL = "facebook/dinov2-small"
# A later upload must not change the features under a job's answers.
_REVISIONS = {
    TEXT_MODEL: "751bff37182d3f1213fa05d7196b954e230abad9",
    IMAGE_MODEL: "ed25f3a31f01632728cabb09d1542f84ab7b0056",
}
# The cache knows a pinned model by so many stretches of its weights, of so many bytes each.
_SAMPLES = 16
_SAMPLE_BYTES = 65_536
# How ONNX's protobuf names the file of a tensor: the key "location", then the value's length in one or two bytes.
_LOCATION = re.compile(rb"\x0a\x08location\x12(?:([\x01-\x7f])|([\x80-\xff])([\x01-\x7f]))")


class ModelFiles:
    """The files of one revision. The network is used only for what is not on this machine."""

    def __init__(self, name: str, weights: Sequence[str]) -> None:
        self.name = name
        self.notes = list[str]()
        self._is_folder = Path(name).is_dir()
        self._revision = None if self._is_folder else _REVISIONS.get(name)
        self.is_pinned = self._revision is not None
        self.weights = self.file(*weights)
        if not self._is_folder:  # the hub's cache keeps each revision in a folder named after it
            self._revision = dict(itertools.pairwise(self.weights.parts)).get("snapshots", self._revision)

    def file(self, *names: str) -> Path:
        """The first of `names` that the model has."""
        if self._is_folder:
            for path in (Path(self.name, name) for name in names):
                if path.is_file():
                    return path
            raise InputError(f"The model folder {self.name} has no {' or '.join(names)}. Give a folder that does.")
        for local_only in (True, False):
            for name in names:
                try:
                    return self._download(name, local_only)
                except Exception as error:  # the hub's client raises many kinds, which differ between its versions
                    cause = type(error).__name__
        raise InputError(
            f"Cannot get {names[0]} of the model {self.name!r} ({cause}). Check its name and the connection. Or, on a "
            f"machine that is online, run `hf download {self.name} --local-dir model`, copy the folder, and pass "
            "--model model."
        )

    def external_weights(self) -> list[Path]:
        """The files, such as model.onnx_data, in which an ONNX model keeps its tensors. Most have none."""
        revisions = (each for each in self.weights.parents if each.name == self._revision)
        root = Path(self.name) if self._is_folder else next(revisions, self.weights.parent)
        folder = self.weights.parent.relative_to(root)
        return [self.file((folder / name).as_posix()) for name in _locations(self.weights)]

    def settings(self, name: str, kind: type[Any] = dict) -> Any:
        """What a JSON file holds. It is empty if the model has no such file."""
        path = Path(self.name, name) if self._is_folder else self._optional(name)
        if path is None or not path.is_file():
            return kind()
        try:
            found = json.loads(path.read_bytes())
        except (OSError, ValueError):
            found = None
        if not isinstance(found, kind):
            raise InputError(f"Cannot read {name} of the model {self.name!r}. Download it again.")
        return found

    def fingerprint(self, recipe: object, *others: Path) -> str:
        """The cache's name for the vectors that come from the weights, the other files and the recipe."""
        digest = hashlib.blake2b(repr(recipe).encode(), digest_size=16)
        for path in (self.weights, *others):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()

    def pinned_fingerprint(self, size: int) -> str:
        """The name of a pinned model's vectors in caches that exist. Its revision fixes all but the input's size."""
        digest = hashlib.blake2b(repr((size,)).encode(), digest_size=12)
        length = self.weights.stat().st_size
        with self.weights.open("rb") as file:
            for place in range(_SAMPLES):
                file.seek(place * length // _SAMPLES)
                digest.update(file.read(_SAMPLE_BYTES))
        return f"{digest.hexdigest()}-{length}"

    def _optional(self, name: str) -> Path | None:
        from huggingface_hub import try_to_load_from_cache

        cached = try_to_load_from_cache(self.name, name, revision=self._revision)
        if isinstance(cached, str):
            return Path(cached)
        if cached is not None or self.notes:  # known to be absent, or the hub has failed already
            return None
        try:
            return self._download(name, local_only=False)
        except Exception as error:
            replies = [getattr(each, "response", None) for each in (error, error.__cause__)]
            if not any(getattr(reply, "status_code", None) == HTTPStatus.NOT_FOUND for reply in replies):
                self.notes.append(
                    f"Cannot get {name} of the model {self.name!r} ({type(error).__name__}), so usual settings stand "
                    "in for the model's own. Run this once while online."
                )
            return None

    def _download(self, name: str, local_only: bool) -> Path:
        from huggingface_hub import hf_hub_download

        return Path(hf_hub_download(self.name, name, revision=self._revision, local_files_only=local_only))


def _locations(model: Path) -> list[str]:
    if not model.stat().st_size:  # which cannot be mapped
        return []
    names = set()
    with model.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        for found in _LOCATION.finditer(content):
            length = ord(found[1]) if found[1] else ord(found[2]) - 128 + 128 * ord(found[3])
            names.add(content[found.end() : found.end() + length].decode("utf-8", "replace"))
    # onnxruntime refuses a file outside the model's folder, so none is opened here either.
    return sorted(name for name in names if not Path(name).anchor and ".." not in Path(name).parts)
