import json

import openpyxl
import pandas as pd
import pytest

from helpers import flowers, write_csv

pytestmark = pytest.mark.slow

CLASSES = ("--classes", "setosa,versicolor,virginica")


def known(cli, path):
    return json.loads(cli("status", path, "--json").out)["known"]


def filled(sheet):
    truth = flowers().set_index("serial")["label"]
    return sheet.assign(suffice_label=truth[sheet["serial"]].to_numpy())


def given(cli, path):
    cli("export", path, "--out", path.with_name("out.csv"))
    out = pd.read_csv(path.with_name("out.csv"), dtype={"suffice_label": str}, keep_default_na=False)
    return out[out["suffice_source"] == "given"].set_index("serial")["suffice_label"].to_dict()


def test_a_shuffled_partly_filled_sheet_lands_on_a_resorted_file(cli, blank_file, tmp_path):
    batch = tmp_path / "batch.csv"
    assert cli("next", blank_file, "-n", 12, "--out", batch, *CLASSES).code == 0
    sheet = pd.read_csv(batch)
    assert list(sheet.columns) == [*flowers().columns, "suffice_row", "suffice_label"]
    assert sheet["suffice_label"].isna().all()
    cli("next", blank_file, "-n", 12, "--out", tmp_path / "second.csv")
    assert not set(sheet["serial"]) & set(pd.read_csv(tmp_path / "second.csv")["serial"])

    sheet = filled(sheet).sample(frac=1, random_state=0)
    expected = sheet.iloc[3:].set_index("serial")["suffice_label"].to_dict()
    sheet["suffice_label"] = ["", "", "", *(f" {label.upper()}" for label in expected.values())]
    write_csv(batch, sheet, sep=";", decimal=",", encoding="cp1252")
    assert "Take them first" in cli("next", blank_file, "--out", batch).err
    write_csv(blank_file, flowers().assign(label="").iloc[::-1])
    assert "9 new answers" in cli("answer", blank_file, batch).out
    assert given(cli, blank_file) == expected

    cli("label", blank_file, typed="u\ny\n")
    assert "0 new answers" in cli("answer", blank_file, batch).out
    assert known(cli, blank_file) == 8


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        ("suffice_label", "setosaa", "Did you mean 'setosa'"),
        ("suffice_row", "r12", "is no row"),
        ("suffice_row", "", "is no row"),
    ],
)
def test_a_bad_sheet_is_refused_whole_with_its_line(cli, blank_file, tmp_path, column, value, cause):
    batch = tmp_path / "batch.csv"
    cli("next", blank_file, "-n", 6, "--out", batch, *CLASSES)
    sheet = filled(pd.read_csv(batch))
    sheet.loc[3, column] = value
    ran = cli("answer", blank_file, write_csv(batch, sheet))
    assert (ran.code, "line 5" in ran.err, cause in ran.err) == (2, True, True)
    assert known(cli, blank_file) == 0


def test_one_row_with_two_labels_is_refused(cli, blank_file, tmp_path):
    batch = tmp_path / "batch.csv"
    cli("next", blank_file, "-n", 2, "--out", batch)
    sheet = pd.read_csv(batch).iloc[[0, 1, 0]].assign(suffice_label=["a", "a", "b"])
    assert "line 4" in cli("answer", blank_file, write_csv(batch, sheet)).err
    assert "needs the columns" in cli("answer", blank_file, blank_file).err


def test_excel_has_a_drop_down_and_labels_keep_their_spelling(cli, blank_file, tmp_path):
    batch, classes = tmp_path / "batch.xlsx", ["007", "NA", "=1+1", *(f"a long class name {n}" for n in range(40))]
    cli("next", blank_file, "-n", 3, "--out", batch, "--classes", ",".join(classes))
    book = openpyxl.load_workbook(batch)
    [rule] = book.active.data_validations.dataValidation
    name, cells = rule.formula1.split("!")
    assert [(cell.value, cell.data_type) for [cell] in book[name][cells.replace("$", "")]] == [
        (each, "s") for each in classes
    ]
    assert str(rule.sqref) == "I2:I4"
    book.active["I2"], book.active["I3"] = 7, "NA"
    book.save(batch)
    assert cli("answer", blank_file, batch).code == 0
    assert sorted(given(cli, blank_file).values()) == ["007", "NA"]


def test_label_studio(cli, blank_file, tmp_path):
    from label_studio_sdk.label_interface import LabelInterface

    batch = tmp_path / "batch.json"
    cli("next", blank_file, "-n", 7, "--out", batch, "--classes", 'a,b & <c>,"d, ""e"""')
    interface = LabelInterface((tmp_path / "batch.config.xml").read_text(encoding="utf-8"))
    interface.validate()
    tasks = json.loads(batch.read_text(encoding="utf-8"))
    assert all(map(interface.validate_task, tasks))
    assert interface.get_control("suffice_label").labels == ["a", "b & <c>", 'd, "e"']

    def vote(label, **more):
        result = {"from_name": "suffice_label", "to_name": "row", "type": "choices", "value": {"choices": [label]}}
        annotation = {"result": [result], "was_cancelled": False, "ground_truth": False} | more
        assert interface.validate_annotation(annotation)
        return annotation

    other = "b & <c>"
    annotations = [
        [vote("a")],
        [vote("a", was_cancelled=True), vote(other)],
        [vote("a"), vote(other), vote(other)],
        [vote("a", ground_truth=True), vote(other), vote(other)],
        [vote("a"), vote(other)],
        [{"result": [], "was_cancelled": True}],
        [],
    ]
    exported = [
        task | {"id": n, "annotations": each} for n, (task, each) in enumerate(zip(tasks, annotations, strict=True))
    ]
    batch.write_text(json.dumps(exported), encoding="utf-8")
    assert "task 5 is left open" in cli("answer", blank_file, batch).err
    serials = [int(task["data"]["serial"]) for task in tasks]
    assert given(cli, blank_file) == dict(zip(serials, ["a", other, other, "a"], strict=False))
    assert len(json.loads(cli("status", blank_file, "--json").out)["pending"]) == 1

    batch.write_text(json.dumps([tasks[6]["data"] | {"suffice_label": "a", "annotator": 1}]), encoding="utf-8")
    assert "1 new answers" in cli("answer", blank_file, batch).out
    batch.write_text('[{"data": {}}]', encoding="utf-8")
    assert "task 1" in cli("answer", blank_file, batch).err


def test_an_annotation_that_a_reviewer_rejected_is_no_answer(cli, blank_file, tmp_path):
    def vote(label, *reviews, **more):
        result = {"from_name": "suffice_label", "type": "choices", "value": {"choices": [label]}}
        return {"result": [result], "reviews": [{"id": n, "accepted": accepted} for n, accepted in reviews]} | more

    cases = [
        ([vote("a", (1, False), last_action="rejected")], None),
        ([vote("a", last_action="rejected")], None),
        ([vote("a", (1, False), ground_truth=True)], None),
        ([vote("a", (2, False), (1, True))], None),
        ([vote("a", (1, False), (2, True))], "a"),
        ([vote("a", (1, False), last_action="updated")], "a"),
        ([vote("a", (1, True), last_action="fixed_and_accepted")], "a"),
        ([vote("a", (1, False)), vote("a", (2, False)), vote("b")], "b"),
    ]
    batch = tmp_path / "batch.json"
    cli("next", blank_file, "-n", len(cases), "--out", batch, "--classes", "a,b")
    pairs = list(zip(json.loads(batch.read_text(encoding="utf-8")), cases, strict=True))
    batch.write_text(json.dumps([task | {"annotations": each} for task, (each, _) in pairs]), encoding="utf-8")
    assert "6 annotation(s) that a reviewer rejected" in cli("answer", blank_file, batch).err
    assert given(cli, blank_file) == {int(task["data"]["serial"]): label for task, (_, label) in pairs if label}
    assert json.loads(cli("status", blank_file, "--json").out)["pending"] == []


def test_nothing_of_value_is_overwritten(cli, blank_file, labelled_file, tmp_path):
    batch, before = tmp_path / "batch.csv", labelled_file.read_bytes()
    assert "no batch of questions" in cli("next", blank_file, "--out", labelled_file, *CLASSES).err
    assert labelled_file.read_bytes() == before
    assert cli("next", blank_file, "--out", batch).code == cli("next", blank_file, "--out", batch).code == 0
    write_csv(batch, filled(pd.read_csv(batch)))
    assert "Take them first" in cli("export", blank_file, "--out", batch).err
    assert "Name the data file first" in cli("answer", batch, blank_file).err
    assert "No row has been answered" in cli("export", blank_file, "--out", tmp_path / "out.csv").err
    assert pd.read_csv(tmp_path / "out.csv")["suffice_label"].isna().all()
