import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import suffice
from helpers import flowers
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
