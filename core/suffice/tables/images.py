"""Image files, and folders of them."""

import os
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from suffice.engine.columns import IMAGE_SUFFIXES, column_kinds
from suffice.engine.errors import InputError, listing
from suffice.engine.telling import progress
from suffice.tables.table import Table, check_size

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 80_000_000
IMAGE_COLUMN = "image"
FOLDER_COLUMN = "folder"
# Only formats that Pillow decodes itself, whatever a file's name says.
_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP")


def open_image(path: str | os.PathLike[str], longest_side: int) -> "Image":
    """A Pillow image as a person sees it: upright, in RGB, on white, and no larger than asked.

    Raises:
        InputError: The file is no readable image, or has more than 80 million pixels.
    """
    from PIL import Image, ImageOps, UnidentifiedImageError

    try:
        if not Path(path).is_file():
            raise FileNotFoundError("there is no such file")
        with Image.open(path, formats=_FORMATS) as file:
            if file.width * file.height > MAX_PIXELS:
                raise ValueError(f"it has more than {MAX_PIXELS:,} pixels")
            file.draft("RGB", (longest_side, longest_side))
            image = ImageOps.exif_transpose(file) or file.copy()
            if image.mode.startswith(("I", "F")):  # converting would cut off everything above 255
                depth = np.nan_to_num(np.asarray(image, dtype=np.float32)).clip(0)
                image = Image.fromarray((depth * (255 / max(float(depth.max()), 1e-9))).astype(np.uint8))
            image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    except (OSError, ValueError, SyntaxError, EOFError, Image.DecompressionBombError) as error:
        cause = "it is no image in a usual format" if isinstance(error, UnidentifiedImageError) else error
        raise InputError(f"{Path(path).name} ({cause})") from error
    image.thumbnail((longest_side, longest_side))
    if image.mode == "RGBA":
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")
    return image


def _problems_with(paths: Sequence[Path]) -> list[str | None]:
    """For each file, why it cannot be used, or None."""

    def problem(path: Path) -> str | None:
        try:
            open_image(path, 32)
        except InputError as error:
            return str(error)
        return None

    with warnings.catch_warnings(action="ignore"), ThreadPoolExecutor(os.cpu_count()) as threads:
        return [found for _, found in zip(progress(paths, "Checking images"), threads.map(problem, paths), strict=True)]


def image_columns(path: Path, frame: pd.DataFrame, notes: list[str]) -> dict[str, list[Path | None]]:
    """The files that each column of images names, None where unusable. Paths count from the table's own folder."""
    base, images = (path if path.is_dir() else path.parent).resolve(), {}
    texts = frame[[name for name, column in frame.items() if not pd.api.types.is_numeric_dtype(column)]]
    for name in (str(name) for name, kind in column_kinds(texts).items() if kind == "image"):
        paths = {cell: base / cell.replace("\\", "/") for cell in frame[name].dropna().unique()}
        problems = {} if path.is_dir() else dict(zip(paths, _problems_with(list(paths.values())), strict=True))
        if unusable := list(filter(None, problems.values())):
            notes.append(f"In the column {name!r}, {len(unusable):,} image(s) are left out: {listing(unusable, 5)}.")
        images[name] = [None if pd.isna(cell) or problems.get(cell) else paths[cell] for cell in frame[name]]
    return images


def read_folder(folder: Path) -> Table:
    """One row for each image at any depth, with the subfolder at the top that holds it."""
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.suffix.lower() in IMAGE_SUFFIXES)
    visible = sorted(path for path in found if not any(part.startswith(".") for part in path.parts))
    check_size(len(visible), 1)
    problems = _problems_with([folder / path for path in visible])
    usable = [path for path, problem in zip(visible, problems, strict=True) if problem is None]
    if not usable:
        raise InputError(
            f"{folder} holds no readable image. Give a file, or a folder with {listing(IMAGE_SUFFIXES)} files."
        )
    cells = {
        IMAGE_COLUMN: [path.as_posix() for path in usable],
        FOLDER_COLUMN: [path.parts[0] if len(path.parts) > 1 else "" for path in usable],
    }
    left_out = [problem for problem in problems if problem]
    notes = (f"Left out {len(left_out):,} image(s) that cannot be used: {listing(left_out, 5)}.",) if left_out else ()
    return Table(pd.DataFrame(cells, index=pd.RangeIndex(1, len(usable) + 1), dtype=object), "image folder", notes)
