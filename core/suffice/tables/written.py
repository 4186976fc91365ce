"""Knows the files that suffice has written, by their content, so that only those are ever written anew."""

import contextlib
import hashlib
import os
from collections.abc import Collection, Iterator
from pathlib import Path

import platformdirs

from suffice.base.errors import InputError
from suffice.base.progress import remark


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "blake2b").hexdigest()[:16]


def remember_written(digest: str) -> None:
    with contextlib.suppress(OSError):  # then the file is only safer
        _folder().mkdir(parents=True, exist_ok=True)
        (_folder() / digest).touch()


def refuse_if_edited(path: Path, known: Collection[str] = ()) -> None:
    """`known` are more digests of files that suffice wrote."""
    if _may_be_edited(path, known):
        raise InputError(
            f"{path} exists, and is not as suffice wrote it, so it may hold someone's work. Remove it, or choose "
            "another --out."
        )


@contextlib.contextmanager
def keeping_edits(path: Path) -> Iterator[Path]:
    """Around writing one of many files whose names the user cannot choose. A changed one is moved aside."""
    if _may_be_edited(path):
        aside = path.rename(path.with_name(f"{path.stem}.edited-{digest_of(path)[:6]}{path.suffix}"))
        remark(f"{path} was not as suffice wrote it, and is kept as {aside.name}.")
    yield path
    remember_written(digest_of(path))


def _may_be_edited(path: Path, known: Collection[str] = ()) -> bool:
    if not path.is_file() or not path.stat().st_size:
        return False
    return (digest := digest_of(path)) not in known and not (_folder() / digest).exists()


def cache_folder() -> Path:
    return Path(os.environ.get("SUFFICE_CACHE") or platformdirs.user_cache_dir("suffice", appauthor=False))


def _folder() -> Path:
    return cache_folder() / "written"
