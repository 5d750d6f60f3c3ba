from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from helpers.inputs import as_array, as_count, as_interval, as_real


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (3, 3.0),
        ([], []),
        (np.zeros((2, 0)), np.zeros((2, 0))),
        ([True, 2], [1.0, 2.0]),
        ([Fraction(1, 2), Decimal(2), 10**30], [0.5, 2.0, 1e30]),
        (np.array([1, 2j], dtype=object), [1, 2j]),
        (np.ma.array([1, 2], mask=False), [1.0, 2.0]),
        (pd.DataFrame({"a": [True], "b": pd.array([2], "Int64")}), [[1.0, 2.0]]),
        (pd.DataFrame({"a": [True], "b": [2j]}), [[1, 2j]]),
        (pd.Series([True, False], dtype="boolean"), [1.0, 0.0]),
    ],
)
def test_numbers_of_any_kind(value, expected):
    assert_array_equal(as_array(value, "v"), np.array(expected), strict=True)


def test_floats_are_not_copied():
    array = np.ones((3, 2)).T
    assert as_array(array, "v") is array


@pytest.mark.parametrize(
    ("value", "error", "message"),
    [
        (np.nan, ValueError, "v holds NaN$"),
        ([[1, 2], [3, -np.inf], [np.nan, 1]], ValueError, "infinity in row 1, column 1"),
        (np.r_[np.ones(300_000), np.nan], ValueError, "row 300000"),
        (np.ma.masked_equal([1, 2, 3], 3), ValueError, "masked entry in row 2"),
        ([[1, 2], np.ma.masked_equal([3, 4], 3)], ValueError, "masked entry in row 1, column 0"),
        ([1, np.ma.masked], ValueError, "masked entry in row 1"),
        ([1, None], ValueError, "missing value in row 1"),
        ([1, pd.NA], ValueError, "missing value in row 1"),
        (pd.Series([1, None], dtype="Int64"), ValueError, "row 1"),
        ([[1, 2], [3]], ValueError, "ragged"),
        ([10**400], ValueError, "too large"),
        ([1, "2"], TypeError, "text in row 1"),
        (pd.DataFrame({"a": [1], "b": ["x"]}), TypeError, "text in row 0, column 1"),
        (np.array(["2020-01-01"], "datetime64[D]"), TypeError, "datetime"),
        ({1: 2}, TypeError, "dict"),
    ],
)
def test_faults_are_named(value, error, message):
    with pytest.raises(error, match=message):
        as_array(value, "v")


@pytest.mark.parametrize(
    ("convert", "value", "error"),
    [
        (as_count, 2.0, TypeError),
        (as_count, True, TypeError),
        (as_count, 0, ValueError),
        (as_real, "1", TypeError),
        (as_real, np.inf, ValueError),
        (as_interval, (1, 0), ValueError),
        (as_interval, (0, 1, 2), ValueError),
    ],
)
def test_bad_options_are_named(convert, value, error):
    with pytest.raises(error, match="option"):
        convert(value, "option")
