"""Finds the files of a pretrained model: in a folder, or by name on Hugging Face."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from suffice import InputError


def model_file(model: str, names: Sequence[str]) -> Path:
    """The first of `names` that the model has. The network is used only for what is not on this machine."""
    if Path(model).is_dir():
        for path in (Path(model, name) for name in names):
            if path.is_file():
                return path
        raise InputError(f"The model folder {model} has no {' or '.join(names)}. Give a folder that does.")
    from huggingface_hub import hf_hub_download

    for local_only in (True, False):
        for name in names:
            try:
                return Path(hf_hub_download(model, name, local_files_only=local_only))
            except Exception as error:  # the hub's client raises many kinds, which differ between its versions
                cause = type(error).__name__
    raise InputError(
        f"Cannot get {names[0]} of the model {model!r} ({cause}). Check its name and the connection. Or, on a "
        f"machine that is online, run `hf download {model} --local-dir model`, copy the folder, and pass --model model."
    )


def fingerprint(weights: Path, *settings: object) -> str:
    """Tells one model from another without reading all of its weights."""
    digest, size = hashlib.blake2b(repr(settings).encode(), digest_size=12), weights.stat().st_size
    with weights.open("rb") as file:
        for place in range(16):
            file.seek(place * size // 16)
            digest.update(file.read(65_536))
    return f"{digest.hexdigest()}-{size}"
