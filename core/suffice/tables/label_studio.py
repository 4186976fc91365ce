"""Label Studio's JSON tasks, and the labelling config that matches them."""

import collections
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from suffice.engine.errors import InputError, listing
from suffice.engine.telling import remark
from suffice.tables.read import decode, read_bytes
from suffice.tables.sheets import LABEL, ROW, Filled
from suffice.tables.write import atomically

_TEXT = "suffice_text"


def write_tasks(path: Path, rows: Mapping[str, Mapping[str, str]], classes: Sequence[str]) -> Path:
    """`rows` gives the cells for each row id. Returns the path of the labelling config."""
    if not classes:
        raise InputError("Label Studio needs the classes in advance. Name them with --classes.")
    if variables := [repr(name) for name in classes if name.startswith("$")]:
        raise InputError(f"Label Studio would take the class {listing(variables)} for a variable. Use CSV or Excel.")
    view = ElementTree.Element("View")
    ElementTree.SubElement(view, "Text", name="row", value=f"${_TEXT}")
    choices = ElementTree.SubElement(view, "Choices", name=LABEL, toName="row", choice="single", required="true")
    for name in classes:
        ElementTree.SubElement(choices, "Choice", value=name)
    ElementTree.indent(view)
    tasks = [
        {"data": {**cells, ROW: row_id, _TEXT: "\n".join(f"{name}: {text}" for name, text in cells.items())}}
        for row_id, cells in rows.items()
    ]
    config = path.with_suffix(".config.xml")
    for target, text in ((config, ElementTree.tostring(view, encoding="unicode")), (path, json.dumps(tasks, indent=1))):
        with atomically(target) as file:
            file.write(f"{text}\n".encode())
    return config


def read_tasks(path: Path) -> list[Filled]:
    """From the export formats JSON and JSON-MIN."""
    try:
        tasks = json.loads(decode(read_bytes(path), None)[0])
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON ({error}). Export it again from Label Studio as JSON.") from error
    by_row: dict[str, tuple[str, list[dict[str, Any]]]] = {}
    for number, task in enumerate(tasks if isinstance(tasks, list) else [tasks], 1):
        where = f"{path}, task {number}"
        try:
            # JSON-MIN has one flat record for each annotation.
            annotations = task.get("annotations") or [] if "data" in task else [{"flat": task.get(LABEL)}]
            votes = [_vote(annotation, where) for annotation in annotations]
            by_row.setdefault(str(task.get("data", task)[ROW]), (where, []))[1].extend(votes)
        except (KeyError, TypeError, AttributeError):
            raise InputError(f"{where} is no Label Studio task with {ROW!r} in its data. Nothing was taken.") from None
    return [_settled(where, row_id, votes) for row_id, (where, votes) in by_row.items()]


def _vote(annotation: Mapping[str, Any], where: str) -> dict[str, Any]:
    if annotation.get("was_cancelled"):
        return {"cancelled": True}
    flat = annotation.get("flat")
    results = [each for each in annotation.get("result") or () if each.get("type") == "choices"]
    ours = [each for each in results if each.get("from_name") == LABEL] or results
    choices = [choice for each in ours for choice in each["value"]["choices"]]
    choices += [] if flat is None else flat["choices"] if isinstance(flat, dict) else [flat]
    if len(choices) > 1:
        raise InputError(f"{where} has {len(choices)} choices, and a row takes one class. Nothing was taken.")
    return {"label": str(choices[0]), "decisive": bool(annotation.get("ground_truth"))} if choices else {}


def _settled(where: str, row_id: str, votes: list[dict[str, Any]]) -> Filled:
    """An annotation that is marked as ground truth decides, or else the majority."""
    given = [vote for vote in votes if "label" in vote]
    counts = collections.Counter(vote["label"] for vote in [vote for vote in given if vote["decisive"]] or given)
    leaders = counts.most_common(2)
    if len(leaders) == 2 and leaders[0][1] == leaders[1][1]:
        remark(f"{where} is left open: its annotations disagree ({listing(counts)}).")
        return Filled(where, row_id, None)
    return Filled(where, row_id, leaders[0][0] if leaders else None, any("cancelled" in vote for vote in votes))
