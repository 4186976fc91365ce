"""What large tables take gives the same as the plain way."""

import io
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from suffice.base.errors import InputError
from suffice.tables import delimited, write
from suffice.tables.table import Reading, cell_text, column_texts

CELLS = st.sampled_from(
    ["", " ", "1", "é b", "NA", '"a,b"', '"a""b"', '""', '"a\nb"', '"open', 'a"b', '"a"b', "\\", "#"]
)
LINES = st.one_of(st.lists(CELLS, min_size=3, max_size=3), st.lists(CELLS, max_size=4)).map(",".join)


def read(text):
    try:
        table = delimited.read_delimited(text, ".csv", Reading(delimiter=","))
    except InputError as error:
        return str(error)
    return table.cells.to_dict("split"), table.notes


@pytest.mark.slow
@settings(max_examples=150)
@given(st.lists(LINES, min_size=1, max_size=4), st.sampled_from(["\n", "\r\n", "\r"]), st.booleans())
def test_both_parsers_read_the_same(lines, end, is_ended):
    text = end.join(["x,y,z", *lines]) + end * is_ended
    quickly = read(text)
    with mock.patch.object(delimited, "_is_tidy", return_value=False):
        assert read(text) == quickly


def test_a_tidy_file_needs_only_the_quick_parser():
    with mock.patch.object(delimited, "_grid", side_effect=AssertionError):
        assert read('"x","y"\r\n"a, ""b""",2\r\n')[0]["data"] == [['a, "b"', "2"]]


@settings(max_examples=100)
@given(st.lists(st.floats() | st.floats(-1e10, 1e10) | st.integers(-9, 9).map(float)))
def test_a_column_of_numbers_is_spelt_as_its_cells_are(numbers):
    assert column_texts(pd.Series(numbers, dtype=float)).tolist() == list(map(cell_text, numbers))


def test_a_table_that_is_written_in_parts_is_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(write, "_CELLS_AT_A_TIME", 10)
    frame = pd.DataFrame({"n": np.arange(40) / 4, "text": ["=1", "é"] * 20})
    assert write.write_table(tmp_path / "out.csv", frame, write.Style(byte_order_mark=True)) == 20
    found = pd.read_csv(io.StringIO((tmp_path / "out.csv").read_text(encoding="utf-8-sig")))
    assert found.to_dict("list") == frame.replace("=1", "'=1").to_dict("list")
