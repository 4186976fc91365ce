"""Show how a file is read: its rows, and the kind of each column."""

import argparse
from typing import TYPE_CHECKING, Any

from suffice.cli import options as shared
from suffice.cli.output import one_line

if TYPE_CHECKING:
    import pandas as pd


def configure(parser: argparse.ArgumentParser) -> None:
    shared.add_file(parser)
    parser.add_argument("--label-column", metavar="COLUMN", help="read this column as labels")
    shared.add_flags(parser, "target")
    shared.add_guesses(parser)
    shared.add_json(parser)
    shared.add_reading(parser)


def run(options: argparse.Namespace) -> dict[str, Any] | None:
    import pandas as pd

    from suffice.base.progress import remark
    from suffice.files.source_file import SourceFile
    from suffice.tables.columns import column_kinds
    from suffice.targets.classes.spelling import notes_on

    source_file = SourceFile.read(options.file, {**shared.settings(options), "columns": None}).say_notes()
    table = source_file.table
    columns = dict(source_file.values.frame.items())
    kinds: dict[Any, str] = dict(column_kinds(source_file.values.frame))
    if name := source_file.settings.get("label_column"):
        columns[name] = pd.Series(source_file.label_texts(), dtype=object)
        kinds[name] = "label"
        remark(*notes_on(source_file.label_texts()))
    described = [_described(name, kinds[name], columns[name]) for name in table.names]
    if options.json:
        return {"rows": len(table.cells), "columns": described}
    dialect = [table.format, table.encoding, table.delimiter and f"cells between {table.delimiter!r}"]
    dialect.append("decimal commas" if source_file.values.decimal == "," else None)
    print(f"{len(table.cells):,} rows and {len(described):,} columns ({', '.join(filter(None, dialect))})\n")
    width = min(30, max(len("column"), *map(len, table.names)))
    print(f"{'column':{width}}  {'kind':8}  {'missing':>7}  values")
    for each in described:
        print(one_line(f"{each['name']:{width}}  {each['kind']:8}  {each['missing']:7,}  {each['values']}"))
    print("\nColumns of the kinds id and constant are left out. To change that: --kind COLUMN=KIND, --ignore COLUMN")
    return None


def _described(name: str, kind: str, column: "pd.Series") -> dict[str, Any]:
    from suffice.tables.table import cell_text

    values = column.dropna()
    if kind in ("number", "date") and len(values):
        summary = f"{cell_text(values.min())} to {cell_text(values.max())}"
    elif kind == "vector" and len(values):
        summary = f"{len(values.iloc[0]):,} numbers in each row"
    else:
        distinct = values.unique()
        examples = ", ".join(repr(cell_text(value)[:24]) for value in distinct[:3])
        summary = f"{len(distinct):,} different: {examples}" if len(distinct) else "none"
    return {"name": name, "kind": kind, "missing": len(column) - len(values), "values": summary}
