"""Knows the files that suffice has written, by their content, so that only those are ever written anew."""

import contextlib
import hashlib
import os
from collections.abc import Collection
from pathlib import Path

import platformdirs

from suffice.base.errors import InputError


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "blake2b").hexdigest()[:16]


def remember_written(digest: str) -> None:
    with contextlib.suppress(OSError):  # then the file is only safer
        _folder().mkdir(parents=True, exist_ok=True)
        (_folder() / digest).touch()


def refuse_if_edited(path: Path, known: Collection[str] = ()) -> None:
    """`known` are more digests of files that suffice wrote."""
    if not path.is_file() or not path.stat().st_size:
        return
    if (digest := digest_of(path)) not in known and not (_folder() / digest).exists():
        raise InputError(
            f"{path} exists, and is not as suffice wrote it, so it may hold someone's work. Remove it, or choose "
            "another --out."
        )


def _folder() -> Path:
    return Path(os.environ.get("SUFFICE_CACHE") or platformdirs.user_cache_dir("suffice", appauthor=False)) / "written"
