"""The flags that several commands share."""

import argparse
import csv
from pathlib import Path
from typing import Any

from suffice.base.errors import InputError

_KINDS = ("number", "category", "text", "date", "image", "id")
_SETTINGS = (
    "label_cost error_cost config strategy features model max_questions seed label_column id_column classes "
    "cost_matrix max_error_rate confidence_level encoding delimiter decimal dates header_row sheet "
    "tolerance guess guess_confidence max_cost fallible trust"
)


def add_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="CSV, TSV, Excel, Parquet, JSON lines, ARFF or a folder of images"
    )


def add_job(parser: argparse.ArgumentParser) -> None:
    add_file(parser)
    parser.add_argument("--job", type=Path, metavar="PATH", help="the job file (default: FILE.suffice)")


def add_new_job(parser: argparse.ArgumentParser) -> None:
    add_job(parser)
    parser.add_argument("--label-column", metavar="COLUMN", help="the column with the labels you already have")
    add_classes(parser)
    parser.add_argument("--id-column", metavar="COLUMN", help="know rows by this column, not by their content")
    group = add_guesses(parser)
    add_person(group)
    group.add_argument("--fallible", action="store_true", default=None, help="in this job, answers are only votes")
    group.add_argument(
        "--trust", action="append", metavar="NAME", help="with --fallible: whose answers settle a row; may be repeated"
    )
    add_loop(parser)
    add_reading(parser)


def add_guesses(parser: argparse.ArgumentParser) -> argparse._ActionsContainer:
    group = parser.add_argument_group("labels that may be wrong")
    group.add_argument(
        "--guess", action="append", metavar="COLUMN", help="a column of old labels or guesses; may be repeated"
    )
    group.add_argument(
        "--guess-confidence", action="append", metavar="COLUMN", help="how sure each guess is, such as 0.85 or 85%%"
    )
    return group


def add_person(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--as", dest="person", metavar="NAME", help="who is answering")


def add_classes(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--classes", type=_names, metavar="A,B", help="the classes; quote one that has a comma")
    parser.add_argument(
        "--tolerance", metavar="AMOUNT", help="label numbers, which are wrong when off by more: such as 2.5 or 5%%"
    )


def add_loop(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("costs and method")
    group.add_argument("--label-cost", type=_cost, metavar="COST", help="what an answer costs: a number or a column")
    group.add_argument(
        "--error-cost", type=_cost, metavar="COST", help="what a wrong label costs: a number or a column"
    )
    group.add_argument(
        "--cost-matrix",
        type=_matrix,
        metavar="FILE",
        help="a CSV of factors on the error cost: true classes down, given across",
    )
    group.add_argument(
        "--max-error-rate",
        type=_share,
        metavar="SHARE",
        help="ask until an audit shows this share at most, such as 1%%",
    )
    add_confidence(group)
    group.add_argument("--max-questions", type=int, metavar="N", help="advise stopping after N answers")
    group.add_argument("--max-cost", type=float, metavar="AMOUNT", help="advise stopping before the answers cost more")
    group.add_argument("--config", metavar="NAME", help="a preset's name or a TOML file")
    group.add_argument("--strategy", metavar="NAME", help="the utility that picks the questions (see: suffice plugins)")
    group.add_argument("--features", metavar="NAME", help="auto, embedding, pixels, or a .npy file of your own vectors")
    group.add_argument("--model", metavar="NAME", help="with --features embedding: a model's name or folder")
    group.add_argument("--seed", type=int, metavar="N", help="the seed of all random choices (default: 0)")


def add_confidence(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--confidence-level", type=_share, metavar="SHARE", help="how sure a bound is (default: 95%%)")


def add_reading(parser: argparse.ArgumentParser, with_kinds: bool = True) -> None:
    if with_kinds:
        group = parser.add_argument_group("the columns")
        group.add_argument(
            "--ignore", action="append", metavar="COLUMN", help="hide a column from the model; may be repeated"
        )
        group.add_argument(
            "--kind", action="append", type=_kind, metavar="COLUMN=KIND", help=f"one of: {', '.join(_KINDS)}"
        )
    group = parser.add_argument_group("reading the file (worked out from the file unless given)")
    group.add_argument("--header-row", type=int, metavar="N", help="the row with the column names; 0 for none")
    group.add_argument("--delimiter", metavar="CHAR", help="what separates cells, such as ; or tab, or none")
    group.add_argument("--decimal", choices=(".", ","), metavar="SIGN", help="the decimal sign: . or ,")
    group.add_argument("--dates", choices=("dmy", "mdy"), help="whether the day or the month comes first")
    group.add_argument("--encoding", metavar="NAME", help="such as utf-8, cp1251 or utf-16")
    group.add_argument("--sheet", metavar="NAME", help="the sheet of a workbook")


def add_verbatim(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--verbatim", action="store_true", help="in CSV, leave text that looks like a formula as it is")


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def settings(options: argparse.Namespace) -> dict[str, Any]:
    """The settings that the user gave, by the names that a job stores."""
    given = {key: value for key in _SETTINGS.split() if (value := getattr(options, key, None)) is not None}
    kinds = dict(getattr(options, "kind", None) or ()) | dict.fromkeys(
        getattr(options, "ignore", None) or (), "ignored"
    )
    return given | ({"kinds": kinds} if kinds else {})


def _names(text: str) -> list[str]:
    names = [name.strip() for record in csv.reader(text.splitlines(), skipinitialspace=True) for name in record]
    if not any(names):
        raise argparse.ArgumentTypeError("give the classes with commas between them, as in cat,dog")
    return [name for name in names if name]


def _cost(text: str) -> float | str:
    if text.replace(",", "", 1).isdecimal() and "," in text:
        raise argparse.ArgumentTypeError(f"write {text!r} with a decimal point and no comma")
    try:
        return float(text)
    except ValueError:
        return text


def _share(text: str) -> float:
    try:
        share = float(text.strip().removesuffix("%").replace(",", ".")) / (100 if text.strip().endswith("%") else 1)
    except ValueError:
        share = -1
    if not 0 < share < 1:
        raise argparse.ArgumentTypeError(f"give a share between 0 and 1, such as 0.05 or 5%, not {text!r}")
    return share


def _matrix(text: str) -> dict[str, dict[str, float]]:
    from suffice.tables.cost_matrix import read_cost_matrix

    try:
        return read_cost_matrix(Path(text))
    except InputError as error:  # argparse would replace the message of a ValueError
        raise argparse.ArgumentTypeError(str(error).rstrip(".")) from error


def _kind(text: str) -> tuple[str, str]:
    name, _, kind = text.rpartition("=")
    if not name or kind not in _KINDS:
        raise argparse.ArgumentTypeError(f"write COLUMN=KIND, where KIND is one of {', '.join(_KINDS)}")
    return name, kind
