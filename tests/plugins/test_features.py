import datetime

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import suffice
from helpers import flowers
from suffice_plugins.features._columns import dates
from suffice_plugins.features.auto import Auto


def test_numbers_are_filled_and_standardised_and_categories_are_one_hot():
    table = pd.DataFrame({"size": [1.0, 2.0, None, 9.0], "colour": ["red", "blue", None, "red"]})
    matrix = Auto().encode(table).matrix
    filled = np.array([1, 2, 2, 9])
    np.testing.assert_allclose(matrix[:, 0], (filled - filled.mean()) / filled.std())
    assert matrix[:, 1:].tolist() == [[0, 0, 1], [0, 1, 0], [1, 0, 0], [0, 0, 1]]


def test_identifiers_and_constants_are_left_out_and_named():
    table = flowers().drop(columns="label").assign(year=2020, code=[f"A-{n * 7919:x}" for n in range(150)])
    notes = " ".join(suffice.Loop(table).result().notes)
    assert all(name in notes for name in ("'serial'", "'year'", "'code'"))
    assert Auto().encode(table).matrix.shape == (150, 4 + 3)


def test_a_measurement_that_never_repeats_is_no_identifier():
    table = pd.DataFrame(
        {"income": np.random.default_rng(0).permutation(90_000)[:200], "weight": np.linspace(0, 1, 200)}
    )
    assert set(suffice.column_kinds(table).values()) == {"number"}


def test_texts_stay_sparse_and_are_learned():
    texts = [
        f"{thing} number {n} {verb}" for n in range(30) for thing, verb in [("card", "was lost"), ("loan", "is due")]
    ]
    assert sparse.issparse(Auto().encode(texts).matrix)
    result = suffice.label(texts, lambda row: texts[row][:4], max_questions=8)
    assert list(result.labels) == [text[:4] for text in texts]


def test_new_rows_are_encoded_as_the_pool_was():
    table = flowers().drop(columns="label").assign(day=pd.date_range("2020", periods=150))
    encoding = Auto().encode(table)
    np.testing.assert_allclose(encoding.transform(table.iloc[[3, 99], ::-1]), encoding.matrix[[3, 99]])
    with pytest.raises(suffice.InputError, match="garden"):
        encoding.transform(table.drop(columns="garden"))


def test_nullable_and_mixed_columns():
    table = pd.DataFrame(
        {
            "whole": pd.array([1, None, 3, 3], dtype="Int64"),
            "flag": pd.array([True, None, False, True], dtype="boolean"),
            "mixed": [1, "two", None, [3]],
            "huge": [1e300, -1e300, 0, 1],
            "kind": pd.Categorical(["a", "b", None, "a"]),
        }
    )
    assert np.isfinite(Auto().encode(table).matrix).all()


DAYS = ["0001-01-01", "2024-03-01", "2024-03-02", "2024-03-09", "9999-12-31"]
DATE_COLUMNS = {
    "seconds": lambda days: pd.Series(np.array(days, dtype="datetime64[s]")),
    "zoned": lambda days: pd.Series(np.array(days, dtype="datetime64[us]")).dt.tz_localize("UTC"),
    "objects": lambda days: pd.Series([day and datetime.date.fromisoformat(day) for day in days], dtype=object),
    "texts": pd.Series,
}


@pytest.mark.filterwarnings("ignore:Could not infer format")
@pytest.mark.parametrize("column", DATE_COLUMNS.values(), ids=DATE_COLUMNS)
def test_open_ended_dates_keep_their_order_and_do_not_flatten_the_rest(column):
    encode = dates(column([*DAYS, None]))
    *values, gap = encode(column([*DAYS, None])).ravel()
    assert np.diff(values).min() > 0.1
    assert gap == values[2]
    assert encode(column(["1500-01-01"])).item() < encode(column(["1600-01-01"])).item() < values[0]


def test_a_file_with_a_far_date_can_be_labelled(cli, tmp_path):
    rows = "".join(f"{day},{number % 3}\n" for number, day in enumerate(DAYS * 2))
    (tmp_path / "f.csv").write_text("until,x\n" + rows, encoding="utf-8")
    assert cli("next", tmp_path / "f.csv", "--out", tmp_path / "s.csv", "--config", "paper").code == 0
