"""Copies of images under names that say nothing, for people who must open the files themselves."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from suffice.base.errors import InputError
from suffice.files.pile import Pile


def blind_copies(pile: Pile, ids: Mapping[int, str], folder: Path) -> dict[int, dict[str, str]]:
    """For each row, the path of the copy in each column of images. There are none if the real paths tell nothing."""
    copies: dict[int, dict[str, str]] = {row: {} for row in ids}
    if not pile.has_telling_paths:
        return copies
    if pile.path.is_dir() and folder.resolve().is_relative_to(pile.path.resolve()):
        raise InputError(f"Copies of the images go beside the sheet. Choose an --out outside {pile.path}.")
    folder.mkdir(exist_ok=True)
    for place, (name, paths) in enumerate(pile.images.items()):
        for row, row_id in ids.items():
            copies[row][name] = ""
            if (path := paths[row]) is not None:
                copies[row][name] = str(shutil.copyfile(path, folder / f"{row_id}-{place}{path.suffix.lower()}"))
    return copies
