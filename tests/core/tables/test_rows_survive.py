"""No row is lost or invented in reading."""

import csv
import datetime
import io
import json

import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import suffice
from suffice.files.source_file import SourceFile

DISHES = ["soup", "bread", "tea", "rice", "cake", "fish", "salad", "pie", "stew", "jam"]
REVIEWS = [f"The {dish} was good on day {day}" for day, dish in enumerate(DISHES)]


def read(folder, name, text, **settings):
    (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return SourceFile.read(folder / name, settings)


def kinds(source):
    return list(suffice.column_kinds(source.values.frame).values())


@pytest.mark.parametrize("delimiter", ["\t", ",", ";"])
@pytest.mark.parametrize("padding", [0, 400], ids=["at the top", "far down"])
def test_stray_quotes_swallow_no_rows(tmp_path, delimiter, padding):
    texts = ["Nothing to add here"] * padding + REVIEWS
    texts[padding + 2], texts[padding + 7] = '"' + texts[padding + 2], texts[padding + 7] + ' said the sign"'
    lines = [f"text{delimiter}stars", *(f"{text}{delimiter}{n % 5}" for n, text in enumerate(texts))]
    assert read(tmp_path, "f.csv", "\n".join(lines)).table.cells["text"].tolist() == texts


def test_a_quoted_cell_that_may_hold_rows_is_pointed_out(tmp_path):
    text = 'text,stars\n"one, two",1\n"open,2\nmiddle,3\nclosed",4\nlast,5\n'
    assert "row 3 spans several lines" in " ".join(read(tmp_path, "f.csv", text).notes)


@pytest.mark.parametrize(
    ("line", "width"),
    [("{text}\tAsk for table {n} next time", 2), ("{text}, so we left at {n}", 1), ("{text}", 1), ("p{n}\t{text}", 2)],
)
def test_texts_without_a_header_keep_their_first_row(tmp_path, line, width):
    lines = [line.format(text=text, n=n) for n, text in enumerate(REVIEWS)]
    cells = read(tmp_path, "f.txt", "\n".join(lines)).table.cells
    assert (cells.shape, ["\t".join(row) for row in cells.to_numpy()]) == ((10, width), lines)


def test_a_survey_question_is_a_header_and_a_padded_table_is_a_table(tmp_path):
    assert len(read(tmp_path, "f.csv", "\n".join(["What did you think of it?", *REVIEWS])).table.cells) == 10
    assert read(tmp_path, "f.csv", "age, job\n39, clerk\n50, cook\n").table.names == ["age", "job"]
    assert read(tmp_path, "f.csv", 'x,"net\tweight"\n' + '1,"a\tb"\n' * 8).table.names == ["x", "net weight"]


@pytest.mark.parametrize(("second", "n_rows"), [(",kg", 8), (",[kg]", 8), ("a,unknown", 9), ("c,kg", 9)])
def test_units_are_no_row_but_a_remark_is(tmp_path, second, n_rows):
    rows = [f"{'ab'[n % 2]},{n}.5" for n in range(8)]
    assert len(read(tmp_path, "f.csv", "\n".join(["kind,weight", second, *rows])).table.cells) == n_rows


def test_a_last_row_with_gaps_is_no_footnote(tmp_path):
    text = "text,a,b\n" + "".join(f"{review},{n},{n}\n" for n, review in enumerate(REVIEWS))
    assert len(read(tmp_path, "f.csv", f"{text}The wine was sour,,\n").table.cells) == 11
    assert len(read(tmp_path, "f.csv", f"{text}Source: our own count,,\n").table.cells) == 10


def test_the_kinds_that_a_file_declares_or_shows(tmp_path):
    arff = "@relation r\n@attribute colour {1,2,3}\n@attribute x numeric\n@data\n1,1\n2,2.5\n3,1\n"
    assert kinds(read(tmp_path, "f.arff", arff)) == ["category", "number"]
    book = openpyxl.Workbook()
    for row in [("start", "took"), *((datetime.time(n, 30), datetime.timedelta(hours=5 * n)) for n in range(12))]:
        book.active.append(row)
    book.save(tmp_path / "f.xlsx")
    as_text = "start,took\n" + "".join(f"{n or 12}:30 AM,{5 * n}:00:00\n" for n in range(12))
    for source in (SourceFile.read(tmp_path / "f.xlsx", {}), read(tmp_path, "f.csv", as_text)):
        assert source.values.frame.to_numpy().tolist() == [[n + 0.5, 5 * n] for n in range(12)]


def test_a_guessed_encoding_is_noted_in_every_format(tmp_path):
    line = '{"text": "Хороший суп"}\n'.encode("cp1251")
    assert "--encoding" in read(tmp_path, "f.jsonl", line).notes[0]
    assert read(tmp_path, "f.jsonl", line, encoding="cp1251").table.cells["text"][1] == "Хороший суп"


@pytest.mark.parametrize("out", ["o.csv", "o.xlsx"])
def test_half_a_character_is_mended_and_objects_are_exported_as_json(cli, tmp_path, out):
    meta = {"seen": False, "owner": None, "tags": ["ä"]}
    records = [{"text": text, "meta": meta, "label": "ab"[n] if n < 2 else None} for n, text in enumerate(REVIEWS)]
    records[3]["text"] += "\ud83d"
    read(tmp_path, "f.jsonl", "\n".join(map(json.dumps, records)))
    assert "first on line 4" in cli("label", tmp_path / "f.jsonl", "--config", "paper").err
    assert cli("export", tmp_path / "f.jsonl", "--out", tmp_path / out).code == 0
    table = pd.read_csv(tmp_path / out) if out.endswith("csv") else pd.read_excel(tmp_path / out, engine="openpyxl")
    assert (table["text"][3], json.loads(table["meta"][0])) == (REVIEWS[3] + "\ufffd", meta)


def test_a_folder_names_what_it_leaves_out_and_keeps_its_paths(cli, tmp_path):
    (folder := tmp_path / "photos").mkdir()
    for n in range(4):
        Image.new("L", (4, 4), 60 * n).save(folder / f"Screenshot {n}\u202fPM.png")
    (folder / "phone.heic").write_bytes(b"not readable here")
    ran = cli("next", folder, "--out", tmp_path / "s.csv", "--features", "pixels", "--config", "paper")
    assert (ran.code, "phone.heic" in ran.err, "Screenshot" in ran.err) == (0, True, False)
    assert all((folder / name).is_file() for name in pd.read_csv(tmp_path / "s.csv")["image"])


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (["0", "1", "0.0", "1.0", None], ["0", "1", "0", "1", None]),
        ([["a"], ["b"], []], ["a", "b", None]),
        (["['a']", "['b']", None], ["a", "b", None]),
    ],
)
def test_a_label_column_makes_no_class_by_accident(tmp_path, labels, expected):
    text = "\n".join(json.dumps({"x": n, "label": label}) for n, label in enumerate(labels))
    assert read(tmp_path, "f.jsonl", text).label_texts() == expected


CELLS = st.one_of(
    st.text("abé ,;|\t\"'\n", min_size=1, max_size=12).map(lambda text: f"w{text}w"),
    st.sampled_from(["", "plain", "two words", "café"]),
)


@pytest.mark.slow
@settings(max_examples=150)
@given(
    texts=st.lists(CELLS, min_size=4, max_size=12),
    delimiter=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    above=st.sampled_from(["", "A title\n\n", "sep={}\n"]),
)
def test_a_table_in_any_dialect_gives_its_rows(tmp_path_factory, texts, delimiter, ending, quoting, encoding, above):
    rows = [[f"p{n}", f"{n}.5", text, str(n % 3)] for n, text in enumerate(texts)]
    file = io.StringIO(above.format(delimiter).replace("\n", ending), newline="")
    file.seek(0, io.SEEK_END)
    writer = csv.writer(file, delimiter=delimiter, lineterminator=ending, quoting=quoting)
    writer.writerows([["name", "size", "text", "stars"], *rows])
    table = read(tmp_path_factory.mktemp("any"), "f.csv", file.getvalue().encode(encoding)).table
    assert (table.names, table.cells.to_numpy().tolist()) == (["name", "size", "text", "stars"], rows)


@pytest.mark.parametrize(
    ("text", "n_rows"),
    [
        ('review,stars\nFine,3\n"Hi, it was cold\nRegards Bob",1\nGood,4\n"Hi, it was hot\nRegards Ann",2\n', 4),
        (
            "Full name of the customer,Street address of the customer\n"
            + "".join(f"Mr John {each} Smith,1 Long {each} Street\n" for each in DISHES),
            10,
        ),
        ("\n".join(["Customer comment about the meal", *REVIEWS]), 10),
        ("\n".join(f"{dish} is good" for dish in DISHES), 10),
        ("\n".join(f"ham\tThe {dish} is good, come on day 1" for dish in DISHES), 10),
    ],
    ids=["two-line cells", "long names", "one long name", "short lines", "as many commas as tabs"],
)
def test_files_that_could_be_read_two_ways(tmp_path, text, n_rows):
    assert len(read(tmp_path, "f.tsv", text).table.cells) == n_rows
