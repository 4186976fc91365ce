import json

import openpyxl
import pandas as pd
import pytest

TEXT = 'code,amount,note,note,label\n007,1.50,=1+1,"a\nb",x\n010,-2,@SUM(A1),NA,y\n123456789012345678,,-2+3, padded ,\n'


@pytest.fixture
def export(cli, tmp_path):
    (tmp_path / "f.csv").write_text(TEXT, encoding="utf-8", newline="")
    cli("label", tmp_path / "f.csv", "--config", "paper")
    return lambda name, *flags: (cli("export", tmp_path / "f.csv", "--out", tmp_path / name, *flags), tmp_path / name)


def cells(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False, header=None).iloc[:, :5].to_numpy().tolist()


def test_csv_guards_formulas_unless_verbatim(export, tmp_path):
    ran, path = export("out.csv")
    assert "3 cell(s)" in ran.out
    assert [row[1:3] for row in cells(path)[1:]] == [["1.50", "'=1+1"], ["-2", "'@SUM(A1)"], ["", "'-2+3"]]
    assert cells(export("out.csv.gz", "--verbatim")[1]) == cells(tmp_path / "f.csv")


def test_excel_types_text_as_text(export):
    sheet = openpyxl.load_workbook(export("out.xlsx")[1]).active
    assert [(cell.value, cell.data_type) for cell in sheet[2]][:3] == [("007", "s"), (1.5, "n"), ("=1+1", "s")]
    assert sheet["A4"].value == "123456789012345678"


def test_parquet_and_json_lines_keep_the_values(export):
    records = [json.loads(line) for line in export("out.jsonl")[1].read_text(encoding="utf-8").splitlines()]
    table = pd.read_parquet(export("out.parquet")[1])
    assert [record["note_2"] for record in records] == table["note_2"].tolist() == ["a\nb", "NA", " padded "]
    assert [record["amount"] for record in records] == [1.5, -2, None]
    assert table["suffice_source"].tolist() == ["given", "given", "model"]


@pytest.mark.slow
def test_a_failed_export_leaves_the_old_file_whole(export, tmp_path, monkeypatch):
    before = export("out.csv")[1].read_bytes()

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    ran, path = export("out.csv", "--verbatim")
    assert (ran.code, "No space" in ran.err, path.read_bytes()) == (2, True, before)
    assert not list(tmp_path.glob("*.part"))
    assert "End it in" in export("out.doc")[0].err
