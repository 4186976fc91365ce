import pytest

import suffice
from suffice.tables.cost_matrix import read_cost_matrix

EXPECTED = {"sick": {"sick": 0, "übel": 50.5}, "übel": {"sick": 1, "übel": 0}}


def read(tmp_path, text):
    (tmp_path / "matrix.csv").write_text(text, encoding="utf-8")
    return read_cost_matrix(tmp_path / "matrix.csv")


@pytest.mark.parametrize(
    "text",
    [
        ",sick,übel\nsick,0,50.5\nübel,1,0\n",
        "Costs of errors\n\ntrue,sick,übel\nsick,0,50.5\nübel,1,0\n",
        "sep=;\ntrue;sick;übel\nsick;0;50,5\nübel;1;0\n",
        "übel,sick,true\n50.5,0,sick\n0,1,u\u0308bel\n",
    ],
)
def test_a_matrix_as_people_save_it(tmp_path, text):
    assert read(tmp_path, text) == EXPECTED


@pytest.mark.parametrize("corner", ["", "true"])
@pytest.mark.parametrize(("one", "other"), [("0", "1"), ("7", "3"), ("1", "0")])
def test_classes_that_are_numbers(tmp_path, corner, one, other):
    found = read(tmp_path, f"{corner},{one},{other}\n{one},0,5\n{other},2,0\n")
    assert found == {one: {one: 0, other: 5}, other: {one: 2, other: 0}}


def test_rows_and_columns_must_name_the_same_classes(tmp_path):
    with pytest.raises(suffice.InputError, match="one row and one column for each class"):
        read(tmp_path, "true,sick,well\nsick,0,5\nwel,1,0\n")
