import numpy as np
import pandas as pd
import pytest

from reporter.errors import InputError
from reporter.settings import Reading, Settings
from reporter.study.encodings.features import build_features, date_parts, replay_features
from reporter.study.inspection import inspect_table
from reporter.study.roles.screening import assign_roles, describe_columns
from reporter.tables.read import read_table

N = 200
rng = np.random.default_rng(0)
DIFFERENT = rng.choice(np.arange(10_000, 900_000), N, replace=False)


def table_with(**columns):
    noise = np.random.default_rng(1).normal(size=(2, N))
    return read_table(Reading(), pd.DataFrame({"y": noise[0], "z": noise[1], **columns}))


def reasons(table, **settings):
    return {name: note.code for name, note in assign_roles(table, Settings(**settings), "y").items()}


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("CustomerID", DIFFERENT, "identifier"),
        ("account_no", DIFFERENT, "identifier"),
        ("specimen", np.r_[1:151, 1:151:3], "identifier"),
        ("setting", np.r_[1:101, 1:101], None),
        ("day", np.r_[1:151, 1:151:3], None),
        ("site_id", np.arange(N) // 4, "identifier"),
        ("ref", [f"A{i}" for i in DIFFERENT], "identifier"),
        ("instant", np.arange(1, N + 1), "row_number"),
        ("instant", rng.permutation(N), "row_number"),
        ("X", np.cumsum(rng.choice([1, 1, 1, 2], N)), "row_number"),
        ("Unnamed: 0", np.arange(N) % 70, "row_number"),
        ("remark", [f"the visit took {i} minutes in all" for i in range(N)], "free_text"),
        ("ticket", [f"T{i % 150}" for i in range(N)], "mostly_unique"),
        ("wave", np.ones(N), "constant"),
        ("none", np.full(N, np.nan), "empty"),
        ("rare", [1.0, 2.0, 3.0] + [None] * (N - 3), "near_empty"),
        ("income", DIFFERENT, None),
        ("amount_paid", np.sort(DIFFERENT), None),
        ("lipid", DIFFERENT, None),
        ("altitude", 300 + rng.permutation(N), None),
        ("year", 1820 + np.arange(N), None),
        ("day", np.arange(N), None),
        ("has_id", np.arange(N) % 2, None),
        ("site", [f"S{i // 3}" for i in range(N)], None),
        ("when", pd.date_range("2024-01-01", periods=N), None),
    ],
)
def test_what_is_left_out(name, values, reason):
    assert reasons(table_with(**{name: values})).get(name) == reason


def test_the_user_overrides_guesses_but_cannot_keep_a_constant():
    table = table_with(id=DIFFERENT, wave=np.ones(N))
    assert reasons(table, keep=("ID", "wave"), drop=("z",)) == {"z": "dropped", "wave": "constant"}
    assert reasons(table, predictors=("id",)) == {"z": "not_chosen", "wave": "not_chosen"}
    for settings, message in (
        ({"drop": ("y",)}, "is the response"),
        ({"drop": ("z",), "keep": ("z",)}, "both"),
        ({"drop": ("wav",)}, "--drop.*Did you mean 'wave'"),
    ):
        with pytest.raises(InputError, match=message):
            reasons(table, **settings)


def test_records_hold_no_value_of_an_identifier():
    table = table_with(id=DIFFERENT, name=pd.Categorical([f"Ann {i}" for i in range(N)]), n=np.arange(N) % 4)
    _, _, number, name, count = describe_columns(table, "y", assign_roles(table, Settings(drop=("name",)), "y"))
    assert (number.minimum, number.maximum, name.levels, name.distinct) == (None, None, (), N)
    assert (count.minimum, count.median, count.maximum, count.distinct) == (0, 1.5, 3, 4)


def test_inspection_shows_leaks_only_with_a_response():
    table = table_with(copy=2 * np.random.default_rng(1).normal(size=N))
    assert [c.reason for c in inspect_table(table, Settings()).data.columns] == [None, None, None]
    assert [c.reason for c in inspect_table(table, Settings(response="y")).data.columns] == [None, None, "leak"]


@pytest.mark.parametrize(
    ("step", "periods", "parts"),
    [
        ("D", 15, ()),
        ("D", 200, ("weekday",)),
        ("D", 800, ("month", "weekday")),
        ("MS", 200, ("month",)),
        ("h", 300, ("hour",)),
    ],
)
def test_a_date_gives_the_cycles_that_it_goes_through(step, periods, parts):
    table = read_table(Reading(), pd.DataFrame({"at": pd.date_range("2024-01-01", periods=periods, freq=step)}))
    assert date_parts(build_features(table, ["at"])[1]) == {"at": parts}


def test_new_rows_get_the_same_layout():
    training = pd.DataFrame({"at": pd.date_range("2020-01-01", periods=800), "g": ["a", "c"] * 400})
    _, variables = build_features(read_table(Reading(), training), ["at", "g"])
    new = pd.DataFrame({"g": ["c", "b", None], "at": pd.to_datetime(["1970-03-05", None, "2024-12-01"])})
    x, unseen = replay_features(read_table(Reading(), new), variables)
    np.testing.assert_array_equal(x, [[63, 2, 3, 1], [np.nan] * 4, [20058, 11, 6, np.nan]])
    assert np.argwhere(unseen).tolist() == [[1, 3]]
