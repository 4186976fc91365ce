"""Another tool's export is read as that tool meant it."""

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.parquet
import pytest
from PIL import Image

import suffice
from suffice.files.source_file import SourceFile

TRADES = ["plumbing", "heating", "electrics"]
FAULTS = ["the tap drips all night", "our boiler stays cold", "a socket gives sparks"]
ANSWERS = [
    [f"2025-03-{n + 1:02} 09:00:10", 60 + 7 * n, f"R_{n:04x}k", f"{FAULTS[n % 3]} in flat {n}", TRADES[n % 3]]
    for n in range(24)
]
NAMES = ["StartDate", "Duration (in seconds)", "ResponseId", "Q1", "Q2"]
QUESTIONS = ["Start Date", "Duration (in seconds)", "Response ID", "Describe the fault.", "Which trade do you need?"]
IMPORT_IDS = [json.dumps({"ImportId": name}) for name in NAMES]
HEADERS = {
    "qualtrics": [NAMES, QUESTIONS, IMPORT_IDS],
    "qualtrics without ids": [NAMES, QUESTIONS],
    "qualtrics without questions": [NAMES, IMPORT_IDS],
    "qualtrics legacy": [["V8", "V9", "V1", "Q1", "Q2"], ["StartDate", "Finished", "ResponseID", *QUESTIONS[3:]]],
    "questions": [["day", "age", "who", "Q1", "Q2"], ["When?", "How old are you?", "Name", *QUESTIONS[3:]]],
    "surveymonkey": [["Start Date", "Age", "Who", "Fault", "Q2"], ["", "", "", "Open-Ended Response", "Response"]],
    "one unit": [["when", "wait", "who", "fault", "Q2"], ["", "min", "", "", ""]],
    "units": [["when", "dose", "who", "fault", "Q2"], ["yyyy-mm-dd hh:mm:ss", "mmol/L", "-", "text", "class"]],
}
CLASSES = "--classes", ",".join(TRADES)


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(tmp_path, name, rows):
    frame = pd.DataFrame(rows)
    (frame.to_excel if name.endswith(".xlsx") else frame.to_csv)(tmp_path / name, index=False, header=False)
    return tmp_path / name


def kinds(pile):
    return suffice.column_kinds(pile.values.frame)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["f.csv", "f.xlsx"])
@pytest.mark.parametrize("header", HEADERS)
def test_rows_that_describe_the_columns_are_no_data(tmp_path, header, name):
    pile = SourceFile.read(saved(tmp_path, name, [*HEADERS[header], *ANSWERS]), {"label_column": "Q2"})
    assert pile.label_texts() == [row[-1] for row in ANSWERS]
    assert list(kinds(pile).values()) == ["date", "number", "id", "text"]
    assert "row 2" in pile.notes[0]


def test_surveymonkey_names_each_choice_of_a_question(tmp_path):
    header = [["Respondent ID", "Which rooms?", "", "", "", ""], ["", "Hall", "Bath", "Loft", "Shed", "Yard"]]
    rows = [[100 + n, *(room if n % 5 == place else "" for place, room in enumerate(header[1][1:]))] for n in range(20)]
    table = SourceFile.read(saved(tmp_path, "f.csv", header + rows), {}).table
    assert (len(table.cells), table.names[:3]) == (20, ["Respondent ID", "Which rooms? - Hall", "Which rooms? - Bath"])


@pytest.mark.parametrize(
    "first",
    [
        ["unknown", "tbd", "R_first", "the lift is stuck", "lifts"],
        ["", "", "R_first", "Who can mend the lift?", ""],
        ["", "unknown", "", "", ""],
        ["n/a", "m", "R_first", "the lift is stuck", "heating"],
    ],
)
def test_an_odd_first_row_is_kept(tmp_path, first):
    assert len(SourceFile.read(saved(tmp_path, "f.csv", [NAMES, first, *ANSWERS]), {}).table.cells) == 25


def test_a_row_that_may_be_data_can_be_kept(tmp_path):
    path = saved(tmp_path, "f.csv", [*HEADERS["questions"], *ANSWERS])
    assert "--header-row 1" in SourceFile.read(path, {}).notes[0]
    assert len(SourceFile.read(path, {"header_row": 1}).table.cells) == 25


@pytest.mark.parametrize(
    "form", ["2025/03/{} 2:00:10 PM GMT+1", "2025/03/{} 2:00:10 pm EST", "Mon Mar {} 14:00:10 PST 2025"]
)
def test_a_timestamp_with_a_zones_name_is_a_date(tmp_path, form):
    path = saved(tmp_path, "f.csv", [["when", "age"], *([form.format(day), 30 + day] for day in (10, 17, 24))])
    found = SourceFile.read(path, {}).values.frame["when"].tolist()
    assert found == [pd.Timestamp(2025, 3, day, 14, 0, 10) for day in (10, 17, 24)]


# One line for each vote


def vote_lines():
    """Of three workers, one is wrong on every third item."""
    lines = []
    for worker in range(3):
        for n, row in enumerate(ANSWERS):
            said = TRADES[(n + (n % 3 == 0 and n % 9 // 3 == worker)) % 3]
            lines.append([7 * n + 100, f"W{worker}", 20 + 3 * worker + n, row[3], said])
    return pd.DataFrame(lines, columns=["task", "WorkerId", "seconds", "text", "answer"])


@pytest.mark.parametrize("named", [{"label_column": "answer"}, {}])
def test_the_column_of_votes_needs_no_guess_flag(tmp_path, named):
    vote_lines().to_csv("f.csv", index=False)
    pile = SourceFile.read(tmp_path / "f.csv", {"item_column": "task", "by_column": "WorkerId", **named})
    assert (len(pile.data_and_options(None)[1].votes), pile.label_texts()) == (72, [None] * 24)


@pytest.mark.slow
def test_votes_are_joined_by_item(cli):
    vote_lines().to_csv("f.csv", index=False)
    flags = "--item-column", "task", "--by-column", "workerid", "--config", "paper", "--guess", "answer"
    assert cli("next", "f.csv", "--out", "q.csv", "-n", 2, *flags).code == 0
    assert list(pd.read_csv("q.csv")) == ["task", "text", "suffice_row", "suffice_label"]
    status = json.loads(cli("status", "f.csv", "--json").out)
    assert (status["rows"], status["questions"], sorted(status["labellers"])) == (24, 0, ["W0", "W1", "W2"])
    assert "8 disputed" in cli("review", "f.csv", "--out", "r.csv").out
    pd.read_csv("r.csv").head(1).assign(suffice_label="roofing").to_csv("r.csv", index=False)
    assert cli("answer", "f.csv", "r.csv", "--new-classes").code == 0

    vote_lines().iloc[::-1].assign(seconds=5).to_csv("f.csv", index=False)
    assert cli("export", "f.csv", "--out", "all.csv").code == 0
    voted = pd.read_csv("all.csv").query("suffice_label != 'roofing'")
    assert (len(voted), set(voted["suffice_source"])) == (23, {"votes"})
    assert voted["suffice_label"].tolist() == [TRADES[(task - 100) // 7 % 3] for task in voted["task"]]
    assert "another job" in cli("next", "f.csv", "--out", "q2.csv", "--item-column", "text").err


def test_a_file_of_votes_is_pointed_out(tmp_path):
    for lines, settings in (
        (vote_lines(), {}),
        (vote_lines().rename(columns={"WorkerId": "p"}), {"guess": ["answer"]}),
    ):
        lines.to_csv("f.csv", index=False)
        assert f"--by-column {lines.columns[1]}" in SourceFile.read(tmp_path / "f.csv", settings).notes[0]
    vote_lines().drop_duplicates("task").to_csv("f.csv", index=False)
    assert not SourceFile.read(tmp_path / "f.csv", {"guess": ["answer"]}).notes


def test_rejected_and_repeated_votes_do_not_count(tmp_path):
    rows = [[1, "a", "Approved", 5], [1, "A ", "Approved", 6], [1, "b", "Rejected", 9], [2, "b", "Approved", 7.5]]
    path = saved(tmp_path, "f.csv", [["item", "worker", "AssignmentStatus", "age"], *rows])
    pile = SourceFile.read(path, {"item_column": "item", "by_column": "worker", "guess": ["age"], "tolerance": 1})
    votes = pile.data_and_options(None)[1].votes
    assert votes[["row", "member", "label"]].to_numpy().tolist() == [[0, "a", 6], [1, "b", 7.5]]


def test_a_voters_number_is_the_same_with_a_point(tmp_path):
    path = saved(tmp_path, "f.csv", [["item", "worker", "answer"], ["p", "7", "a"], ["q", "7.0", "b"], ["q", "8", "a"]])
    pile = SourceFile.read(path, {"item_column": "item", "by_column": "worker"})
    assert pile.votes.voters == ["annotator 7", "annotator 7", "annotator 8"]


# RIS

RIS = "".join(
    f"{n + 1}.\nTY  - JOUR\n{'TI' if n % 2 else 'T1'}  - Study {n}: {FAULTS[n % 3]}\nAU  - Müller, A.\nAU  - Roe, B.\n"
    f"AB  - We saw that\n{FAULTS[n % 3]}.\nKW  - homes\nrepairs\nLB  - {n}\nZZ  - own tag\nER  -\n\n"
    for n in range(12)
)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("f.ris", RIS.encode()),
        ("f.txt", RIS.replace("\n", "\r\n").encode("utf-8-sig")),
        ("f.ris", RIS.replace("\n", "\r").encode("cp1252")),
        ("f.ris", RIS.replace("  -", " -").encode("utf-16")),
        ("f.txt", ("\n" * 12 + RIS.replace("JOUR", "Journal Article")).encode()),
    ],
    ids=range(5),
)
def test_a_reference_is_a_row(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    pile = SourceFile.read(tmp_path / name, {})
    assert pile.table.cells["title"].tolist() == [f"Study {n}: {FAULTS[n % 3]}" for n in range(12)]
    assert pile.cells(0)["abstract"] == f"We saw that {FAULTS[0]}."
    assert (pile.cells(0)["authors"], pile.cells(0)["keywords"]) == ("Müller, A.; Roe, B.", "homes; repairs")
    assert [name for name, kind in kinds(pile).items() if kind != "ignored"] == ["title", "abstract", "keywords"]


@pytest.mark.slow
def test_references_go_out_with_all_their_tags_and_their_labels(cli, tmp_path):
    import rispy

    (tmp_path / "f.ris").write_text(RIS, encoding="utf-8")
    cli("next", "f.ris", "--out", "q.csv", "-n", 12, "--config", "paper", *CLASSES)
    sheet = pd.read_csv("q.csv").query("reference_label < 6")
    sheet.assign(suffice_label=[TRADES[n % 3] for n in sheet["reference_label"]]).to_csv("q.csv", index=False)
    cli("answer", "f.ris", "q.csv")
    assert cli("export", "f.ris", "--out", "all.ris").code == 0
    references = rispy.load(tmp_path / "all.ris", encoding="utf-8")
    assert [each["notes"][0] for each in references] == [f"suffice_label: {TRADES[n % 3]}" for n in range(12)]
    assert (references[0]["authors"], references[0]["unknown_tag"]) == (["Müller, A.", "Roe, B."], {"ZZ": ["own tag"]})
    assert sum(map(bool, SourceFile.read(tmp_path / "all.ris", {"label_column": "suffice_label"}).label_texts())) == 6

    cli("export", "f.ris", "--out", "all.csv")
    assert cli("predict", "f.ris", "all.csv", "--out", "new.ris").code == 0
    assert rispy.load(tmp_path / "new.ris", encoding="utf-8")[1]["title"] == f"Study 1: {FAULTS[1]}"


# Parquet


def test_parquet_of_pandas_and_polars(tmp_path):
    polars = pytest.importorskip("polars")
    texts, vectors = [row[3] for row in ANSWERS], np.random.default_rng(0).normal(size=(24, 16)).astype("float32")
    pd.DataFrame({"text": texts, "e": list(vectors)}, np.arange(24) ** 2).to_parquet("pandas.parquet")
    polars.DataFrame({"text": texts, "e": vectors}).write_parquet("polars.parquet")
    views = {"text": pyarrow.array(texts, pyarrow.string_view()), "e": vectors.tolist()}
    pyarrow.parquet.write_table(pyarrow.table(views), "views.parquet")
    for name in ("pandas", "polars", "views"):
        pile = SourceFile.read(tmp_path / f"{name}.parquet", {})
        assert [kind for kind in kinds(pile).values() if kind != "id"] == ["text", "vector"]
        assert (pile.cells(0)["text"], pile.cells(0)["e"]) == (texts[0], "16 numbers")
        np.testing.assert_array_equal(np.stack(pile.values.frame["e"]), vectors)


@pytest.mark.parametrize("name", ["f.csv", "f.xlsx"])
def test_vectors_that_pandas_wrote_as_text(tmp_path, name):
    vectors = np.random.default_rng(0).normal(size=(24, 16))
    columns = {"list": vectors.tolist(), "array": list(vectors), "band": ["[0.5, 1.5]", "[1.5, 2.5]"] * 12}
    frame = pd.DataFrame(columns)
    (frame.to_csv if name == "f.csv" else frame.to_excel)(name, index=False)
    pile = SourceFile.read(tmp_path / name, {})
    assert list(kinds(pile).values()) == ["vector", "vector", "category"]
    assert pile.cells(0) == {"list": "16 numbers", "array": "16 numbers", "band": "[0.5, 1.5]"}
    np.testing.assert_allclose(np.stack(pile.values.frame["array"]), vectors, atol=1e-6)


@pytest.mark.slow
def test_parquets_rarer_types_are_shown_and_exported(cli, tmp_path):
    rows = pyarrow.Table.from_pandas(pd.DataFrame({"month": pd.period_range("2024-01", periods=6, freq="M")}))
    codes = pyarrow.array([0, 1, None] * 2, pyarrow.uint32())  # as polars has them
    columns = {
        "zone": pyarrow.DictionaryArray.from_arrays(codes, ["north", "south"]),
        "e": pyarrow.FixedShapeTensorArray.from_numpy_ndarray(np.arange(12).reshape(6, 2) + 0.5),
        "pages": pyarrow.array([[{"bytes": b"\x89PNG", "path": "1.png"}]] * 6),
        "label": pyarrow.array(["a", "b", "a", "b", None, None]),
    }
    for name, column in columns.items():
        rows = rows.append_column(name, column)
    pyarrow.parquet.write_table(rows, "f.parquet")
    shown = SourceFile.read(tmp_path / "f.parquet", {}).cells(0)
    assert shown == {"month": "2024-01", "zone": "north", "e": "[0.5, 1.5]", "pages": ""}
    assert "several files in a cell" in cli("next", "f.parquet", "--out", "q.csv", "--config", "paper").err
    assert cli("export", "f.parquet", "--out", "all.parquet").code == 0
    exported = pyarrow.parquet.read_table("all.parquet")
    assert exported.select(list(columns)).to_pylist() == rows.select(list(columns)).to_pylist()
    assert exported["month"][0].as_py() == "2024-01"


def test_a_folder_of_parquet_files_is_named(tmp_path):
    pd.DataFrame({"x": [1.5, 2.5], "part": [1, 2]}).to_parquet("rows", partition_cols=["part"])
    with pytest.raises(suffice.InputError, match="folder of Parquet files"):
        SourceFile.read(tmp_path / "rows", {})


@pytest.mark.slow
def test_a_model_learns_from_vectors(cli):
    truth = np.arange(60) % 3
    vectors = np.eye(8)[truth] + np.random.default_rng(0).normal(0, 0.1, (60, 8))
    labels = [TRADES[each] if n < 9 else None for n, each in enumerate(truth)]
    pd.DataFrame({"e": [*vectors[:-1], None], "label": labels}).to_parquet("f.parquet")
    assert cli("next", "f.parquet", "--out", "q.xlsx", "--config", "paper").code == 0
    cli("export", "f.parquet", "--out", "all.csv")
    cli("predict", "f.parquet", "all.csv", "--out", "again.parquet")
    for frame in (pd.read_csv("all.csv"), pd.read_parquet("again.parquet")):
        assert frame["suffice_label"].tolist()[:-1] == [TRADES[each] for each in truth[:-1]]


def test_images_and_class_names_of_hugging_face(cli, tmp_path):
    def picture(n):
        content = io.BytesIO()
        Image.new("L", (8, 8), 200 * (n % 2) + n).save(content, "PNG")
        return {"bytes": content.getvalue(), "path": f"{n}.png" if n % 3 else None}

    rows = pyarrow.table({"image": [picture(n) for n in range(20)], "label": [0, 1, 0, 1, *[-1] * 16]})
    features = {"image": {"_type": "Image"}, "label": {"_type": "ClassLabel", "names": ["dark", "light"]}}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    pyarrow.parquet.write_table(rows.replace_schema_metadata(metadata), "f.parquet")
    assert cli("next", "f.parquet", "--out", "q.csv", "--config", "paper", "--features", "pixels").code == 0
    assert suffice.open_image(pd.read_csv("q.csv")["image"][0], 8).size == (8, 8)
    assert cli("export", "f.parquet", "--out", "all.parquet").code == 0
    exported = pyarrow.parquet.read_table("all.parquet")
    assert exported["suffice_label"].to_pylist() == ["dark", "light"] * 10
    assert exported.select(["image", "label"]).to_pylist() == rows.to_pylist()


# Other formats


def archive(member):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as packed:
        packed.writestr(member, "a,b\n1,2\n")
    return content.getvalue()


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("f.bib", b"@article{a,\n title = {One},\n}\n", "BibTeX"),
        ("f.txt", b"% saved\n@article{a,\n title = {One},\n}\n", "BibTeX"),
        ("f.txt", b"\nPMID- 123\nTI  - One\n", "PubMed"),
        ("f.txt", b"RT Journal Article\nA1 Roe,B.\nT1 One\n", "RefWorks"),
        ("f.xls", b"<html><table><tr><td>1</td></tr></table></html>", "web page"),
        ("f.dat", b"<rows>\n <row>1</row>\n</rows>\n", "XML"),
        ("f.yaml", b"- a: 1, 2\n- a: 3, 4\n", "YAML"),
        ("f.csv", b"%PDF-1.7\n1 0 obj\n", "PDF"),
        ("f.sav", b"$FL2@(#)\x00", "SPSS"),
        ("f.zip", archive("rows.csv"), "ZIP archive"),
        ("f.docx", archive("word/document.xml"), "Word"),
        ("f.xyz", b"one\ntwo\nthree\n", "the format .xyz"),
        ("f.json", b'{"a": {"0": 1, "1": 2}, "b": {"0": 3, "1": 4}}', "one JSON object"),
        ("f.json", b'{"version": 1, "data": [{"a": 1}, {"a": 2}]}', "one JSON object"),
        ("f.ris", RIS.removesuffix("ER  -\n\n").encode(), "cut short"),
    ],
    ids=range(15),
)
def test_another_format_is_refused_by_name(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(suffice.InputError, match=cause):
        SourceFile.read(tmp_path / name, {})


def test_a_table_under_an_odd_name_is_read(tmp_path):
    assert len(SourceFile.read(saved(tmp_path, "f.csv.bak", [NAMES, *ANSWERS]), {}).table.cells) == 24
    (tmp_path / "f.txt").write_text('{"a": 1, "b": "x"}\n{"a": 2, "b": "y"}\n', encoding="utf-8")
    assert SourceFile.read(tmp_path / "f.txt", {}).table.names == ["a", "b"]
    (tmp_path / "f.xyz").write_text("word\none\ntwo\n", encoding="utf-8")
    assert len(SourceFile.read(tmp_path / "f.xyz", {"delimiter": "none"}).table.cells) == 2


# Encodings


@pytest.mark.slow
@pytest.mark.parametrize(
    ("encoding", "cells"),
    [
        *(("cp1252", [cell]) for cell in ("Köln", "Straße", "Muñoz", "café", "£5", "it’s – so", "20°C", "Umeå")),
        *(("cp1252", [cell]) for cell in ("René", "Bodø", "può", "é", "10×", "a–b", "5\xa0kg")),
        ("cp1252", ["La caldaia è rotta", "Non funziona più"]),
        ("cp1251", ["Москва", "Казань", "Пермь"]),
        ("koi8-r", ["Отопление не работает"]),
        ("cp1250", ["Ogrzewanie nie działa", "Proszę sprawdzić drzwi"]),
        ("cp932", ["暖房が動きません", "ドアを確認してください"]),
        ("mac-roman", ["Bitte prüfen Sie die Tür", "Der Schlüssel fehlt seit März"]),
        ("utf-16-le", ["Köln"]),
    ],
)
def test_the_text_is_right_without_a_flag(tmp_path, encoding, cells):
    for n_plain in (1, 3000):
        column = ["north"] * n_plain + cells
        pd.DataFrame({"n": 1.5, "place": column}).to_csv("f.csv", index=False, encoding=encoding)
        assert SourceFile.read(tmp_path / "f.csv", {}).table.cells["place"].tolist() == column


def test_a_text_that_the_library_is_unsure_of_is_refused(tmp_path):
    (tmp_path / "f.csv").write_bytes("n,city\n1,Київ\n".encode("cp1251"))
    with pytest.raises(suffice.InputError, match="--encoding"):
        SourceFile.read(tmp_path / "f.csv", {})


def test_a_job_keeps_its_code_page_and_takes_unicode_too(cli):
    table = pd.DataFrame({"n": [1.5, 2.5, 3.5, 4.5], "city": ["Москва", "Казань", "Пермь", "Київ"]})
    table.to_csv("f.csv", index=False, encoding="cp1251")
    assert cli("next", "f.csv", "--out", "q.csv", "--config", "paper", *CLASSES).code == 0
    # On this word alone, the library is unsure.
    sheet = pd.read_csv("q.csv").query("city == 'Київ'").assign(suffice_label="heating")
    sheet.to_csv("q.csv", index=False, encoding="cp1251")
    assert "1 new answers" in cli("answer", "f.csv", "q.csv").out
    for encoding in ("cp1251", "utf-8"):
        table.iloc[3:].to_csv("f.csv", index=False, encoding=encoding)
        assert json.loads(cli("status", "f.csv", "--json").out)["known"] == 1


# Label Studio


@pytest.mark.slow
@pytest.mark.parametrize("export", ["json_min", "csv"])
def test_tasks_that_were_skipped_in_label_studio_return_to_the_pool(cli, tmp_path, export):
    converter = pytest.importorskip("label_studio_sdk.converter")
    saved(tmp_path, "f.csv", [NAMES[:4], *(row[:4] for row in ANSWERS)])
    for name in ("first.json", "second.json"):
        cli("next", "f.csv", "--out", name, "-n", 4, "--config", "paper", *CLASSES)
    result = [{"from_name": "suffice_label", "to_name": "row", "type": "choices", "value": {"choices": ["heating"]}}]
    tasks = json.loads((tmp_path / "first.json").read_text(encoding="utf-8"))
    for n, task in enumerate(tasks):
        task |= {"id": n, "annotations": [{"id": n + 1, "completed_by": 1, "result": result, "was_cancelled": n > 1}]}
    (tmp_path / "full.json").write_text(json.dumps(tasks), encoding="utf-8")
    convert = converter.Converter((tmp_path / "first.config.xml").read_text(encoding="utf-8"), ".").convert
    convert("full.json", "out", export.upper(), is_dir=False)
    said = cli("answer", "f.csv", next((tmp_path / "out").iterdir())).out
    assert "2 new answers" in said and "2 task(s) are not in this export" in said

    cli("next", "f.csv", "--out", "rest.csv", "-n", 24)
    free = set(pd.read_csv("rest.csv")["suffice_row"])
    assert len(free) == 18 and {task["data"]["suffice_row"] for task in tasks[2:]} <= free


def test_label_studios_json_is_unwrapped_in_any_column(tmp_path):
    wrapped = ['{"choices": ["a"]}', "b", '[{"taxonomy": [["c", "d"]]}]', '[{"rating": 4}]', ""]
    numbers = ['[{"number": 1.234}]', '[{"number": 7}]', "", "", '[{"rating": 4}]']
    pd.DataFrame({"x": [1.5, 2, 3, 4, 5], "c": wrapped, "n": numbers}).to_csv(
        "f.csv", index=False, sep=";", decimal=","
    )
    path, meant = tmp_path / "f.csv", ["a", "b", "c > d", "4", None]
    assert SourceFile.read(path, {"label_column": "c"}).label_texts() == meant
    assert SourceFile.read(path, {"guess": ["c"]}).data_and_options(None)[1].guesses["c"].tolist() == meant
    assert SourceFile.read(path, {"label_column": "n", "tolerance": 1}).label_texts() == [1.234, 7, None, None, 4]
    guesses = SourceFile.read(path, {"guess": ["n"], "tolerance": 1}).data_and_options(None)[1].guesses
    assert guesses["n"].dropna().tolist() == [1.234, 7, 4]
