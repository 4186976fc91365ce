"""Image files, and folders of them."""

import os
import unicodedata
import uuid
import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING

import joblib
import numpy as np
import pandas as pd

from suffice.base.errors import InputError, listing
from suffice.base.progress import progress
from suffice.tables.columns import IMAGE_SUFFIXES, column_kinds
from suffice.tables.table import Table, check_size, encodable
from suffice.tables.written import cache_folder

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PIXELS = 80_000_000
IMAGE_COLUMN = "image"
FOLDER_COLUMN = "folder"
FOLDER_FORMAT = "image folder"
# Only formats that Pillow decodes itself, whatever a file's name says.
IMAGE_FORMATS = ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP")


def open_image(path: str | os.PathLike[str], longest_side: int) -> "Image":
    """A Pillow image as a person sees it: upright, in RGB, on white, and no larger than asked.

    Raises:
        InputError: The file is no readable image, or has more than 80 million pixels.
    """
    from PIL import Image, ImageOps, UnidentifiedImageError

    try:
        if not Path(path).is_file():
            raise FileNotFoundError("there is no such file")
        with Image.open(path, formats=IMAGE_FORMATS) as file:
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

    with warnings.catch_warnings(action="ignore"), ThreadPoolExecutor(joblib.cpu_count()) as threads:
        return [found for _, found in zip(progress(paths, "Checking images"), threads.map(problem, paths), strict=True)]


def image_columns(path: Path, table: Table, frame: pd.DataFrame, notes: list[str]) -> dict[str, list[Path | None]]:
    """The files that each column of images names, None where unusable. Paths count from the table's own folder."""
    base = (path if path.is_dir() else path.parent).resolve()
    images = {}
    texts = frame[[name for name, kind in frame.dtypes.items() if not pd.api.types.is_numeric_dtype(kind)]]
    for name in (str(name) for name, kind in column_kinds(texts).items() if kind == "image"):
        cells = table.texts(name).mask(frame[name].isna().to_numpy(), "")
        paths = {cell: _unpacked(table, cell) or _located(base, cell) for cell in cells.unique() if cell}
        problems = {} if path.is_dir() else dict(zip(paths, _problems_with(list(paths.values())), strict=True))
        if unusable := list(filter(None, problems.values())):
            notes.append(f"In the column {name!r}, {len(unusable):,} image(s) are left out: {listing(unusable, 5)}.")
        images[name] = [None if problems.get(cell) else paths.get(cell) for cell in cells]
    return images


def _unpacked(table: Table, cell: str) -> Path | None:
    """Models and the page read images from files, so those inside a table are copied to the cache folder."""
    if cell not in table.packed_images:
        return None
    path = cache_folder() / "images" / cell
    content = table.packed_images[cell]
    if not path.is_file() or path.stat().st_size != len(content):
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft = path.with_name(f".{uuid.uuid4().hex}.part")
            draft.write_bytes(content)
            draft.replace(path)
        except OSError as error:
            raise InputError(
                f"Cannot unpack the table's images to {path.parent}: {error.strerror}. Set SUFFICE_CACHE to a folder "
                "that has room for them."
            ) from error
    return path.resolve()


def _located(base: Path, cell: str) -> Path:
    """The path as it is written, or else as another system spells it."""
    tidy = cell.strip().replace("\\", "/")
    spellings = (cell, tidy, *(unicodedata.normalize(form, tidy) for form in ("NFC", "NFD", "NFKC")))
    return next((base / each for each in spellings if os.path.isfile(base / each)), base / tidy)  # noqa: PTH113


def read_folder(folder: Path) -> Table:
    """One row for each image at any depth, with the subfolder at the top that holds it."""
    found, left_out = _files_in(folder)
    check_size(len(found), 1)
    problems = _problems_with([folder / path for path in found])
    usable = [path for path, problem in zip(found, problems, strict=True) if problem is None]
    left_out = [*filter(None, problems), *left_out]
    note = f"Left out {len(left_out):,} file(s) that cannot be used: {listing(left_out, 5)}." if left_out else ""
    if not usable and next(folder.rglob("*.parquet"), None):
        raise InputError(
            f"{folder} is a folder of Parquet files, and a job takes one file. Give one of them, or join them first. "
            "suffice predict can then label the whole folder."
        )
    if not usable:
        formats = listing(IMAGE_SUFFIXES)
        raise InputError(f"{folder} holds no readable image. Give a file, or a folder with {formats} files. {note}")
    cells = {
        IMAGE_COLUMN: [path.as_posix() for path in usable],
        FOLDER_COLUMN: [path.parts[0] if len(path.parts) > 1 else "" for path in usable],
    }
    frame = pd.DataFrame(cells, index=pd.RangeIndex(1, len(usable) + 1), dtype=object)
    # Where an image lies must not stand in for what it shows.
    return Table(frame, FOLDER_FORMAT, (note,) if note else (), kinds={IMAGE_COLUMN: "image", FOLDER_COLUMN: "ignored"})


def _files_in(folder: Path) -> tuple[list[Path], list[str]]:
    """The images that are not hidden, and for everything else why it is not among them."""
    images = []
    others = []
    errors = list[OSError]()
    for parent, folders, files in os.walk(folder, onerror=errors.append):
        folders[:] = [name for name in folders if not name.startswith(".")]
        others += [f"{name} (a link to a folder)" for name in folders if Path(parent, name).is_symlink()]
        for path in (Path(parent, name).relative_to(folder) for name in files if not name.startswith(".")):
            if encodable(str(path)) != str(path):
                others.append(f"{encodable(path.name)} (its path is not UTF-8)")
            elif path.suffix.lower() in IMAGE_SUFFIXES:
                images.append(path)
            else:
                others.append(f"{path.name} (no JPEG, PNG, GIF, BMP, TIFF or WebP)")
    return sorted(images), sorted([*others, *(f"{each.filename} ({each.strerror})" for each in errors)])
