"""How columns are told apart, and that every way of passing a table reads the same."""

import datetime as dt
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from perceptron import TableClassifier
from perceptron._features.table import encoder, frames
from perceptron._features.table.parsing import as_number

N = 400
RNG = np.random.default_rng(0)
Y = RNG.random(N) < 0.5
NUMBERS = np.round(RNG.normal(size=N) + Y, 2)
DATES = np.datetime64("2024-01-01", "s") + RNG.integers(0, 3e7, N)
WORDS = ["late", "parcel", "refund", "broken", "thanks", "login", "invoice", "slow"]


def fitted(cells, **settings):
    return TableClassifier(**settings).fit(pd.DataFrame({"c": cells}), Y)


def with_cell(cells, cell):
    return [cell if row % 50 == 7 else other for row, other in enumerate(cells)]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (NUMBERS, "number"),
        (with_cell(NUMBERS, np.inf), "number"),
        (with_cell(NUMBERS.astype(str), "?"), "number"),
        (with_cell(NUMBERS.astype(str), "unknown"), "number"),
        (with_cell(NUMBERS.tolist(), " "), "number"),
        ([Decimal(str(number)) for number in NUMBERS], "number"),
        ([f"${1000 * number:,.2f}" for number in np.abs(NUMBERS)], "number"),
        ([f"{number}%" for number in NUMBERS], "number"),
        (pd.cut(NUMBERS, 5), "category"),
        (np.where(Y, b"a", b"b").astype(object), "category"),
        (pd.period_range("1990", periods=N, freq="M"), "date"),
        (pd.to_timedelta(NUMBERS, "h"), "number"),
        (RNG.choice(10**6, N, replace=False), "number"),
        (np.where(Y, 2, 1) + 2 * RNG.integers(30, size=N), "code"),
        (Y, "boolean"),
        (with_cell(Y.tolist(), None), "boolean"),
        (np.where(Y, "TRUE", "false"), "boolean"),
        (RNG.choice(["1", "2", "3+"], N), "category"),
        (RNG.choice(["Fiber optic", "No service"], N), "category"),
        (pd.Categorical(RNG.integers(5, size=N)), "category"),
        (DATES, "date"),
        (DATES.astype(str), "date"),
        (with_cell(DATES.astype("M8[D]").astype(str), None), "date"),
        ([date.time() for date in DATES.tolist()], "date"),
        ([" ".join(RNG.choice(WORDS, 5)) for _ in range(N)], "text"),
        (np.arange(N), "id"),
        (RNG.permutation(2 * N)[:N] + 1000.0, "id"),
        ([f"C-{row}" for row in range(N)], "id"),
        ([str(10**17 + row) for row in range(N)], "id"),
        ([3.5] * N, "constant"),
        (["a"] * N, "constant"),
        ([None] * N, "constant"),
    ],
)
def test_a_column_gets_its_type_and_one_row_reads_as_in_a_batch(cells, expected):
    X = pd.DataFrame({"c": cells, "other": NUMBERS})
    model, X = TableClassifier().fit(X, Y), X[:10]
    assert model.column_types_["c"] == expected
    singly = [model.predict_proba_one(row) for row in X.to_dict("records")]
    assert np.allclose(singly, model.predict_proba(X), rtol=0, atol=1e-12)


@pytest.mark.parametrize(
    ("cell", "number"),
    [("$1,200.50", 1200.5), ("12.5 %", 12.5), ("−48.25", -48.25), ("7,4", None), ("0,123", None)],
)
def test_a_formatted_number_is_read_unless_its_comma_may_be_a_decimal_point(cell, number):
    assert as_number(cell) == number


def test_a_row_number_cannot_give_sorted_labels_away():
    X = np.c_[np.arange(1.0, N + 1), RNG.normal(size=N)]
    assert TableClassifier().fit(X, np.sort(Y)).score(X, np.sort(Y)) < 0.7
    model = TableClassifier(column_types={0: "number"}).fit(X, np.sort(Y))
    assert model.score(X, np.sort(Y)) > 0.95


def test_a_table_with_nothing_to_learn_from_is_refused():
    with pytest.raises(ValueError, match=r"left out: 'c' \(id\)"):
        fitted(np.arange(N))


def test_whether_a_cell_is_a_gap_can_be_all_that_a_column_says():
    for cells in (np.where(Y, 1.0, np.nan), np.where(Y, "x", None)):
        assert fitted(cells).score(pd.DataFrame({"c": cells}), Y) == 1


TABLE = pa.table(
    {
        "number": pa.array(with_cell(NUMBERS, None)),
        "count": pa.array(with_cell(RNG.integers(9, size=N).tolist(), None)),
        "flag": pa.array(with_cell(Y.tolist(), None)),
        "name": pa.array(with_cell(RNG.choice(WORDS, N).tolist(), None)),
        "when": pa.array(with_cell(DATES.tolist(), None)),
        "note": [" ".join(RNG.choice(WORDS, 5)) for _ in range(N)],
    }
)
FORMS = {
    "pandas": lambda: TABLE.to_pandas(),
    "pandas, nullable": lambda: TABLE.to_pandas().convert_dtypes(),
    "pandas, arrow": lambda: TABLE.to_pandas(types_mapper=pd.ArrowDtype),
    "pandas, objects": lambda: TABLE.to_pandas().astype(object).set_axis(range(N, 0, -1)),
    "pandas, categorical": lambda: TABLE.to_pandas(categories=["name"]),
    "polars": lambda: pl.from_arrow(TABLE),
    "polars, categorical": lambda: pl.from_arrow(TABLE).cast({"name": pl.Categorical}),
    "milliseconds": lambda: pl.from_arrow(TABLE).cast({"when": pl.Datetime("ms")}),
    "nanoseconds": lambda: pl.from_arrow(TABLE).cast({"when": pl.Datetime("ns", "Asia/Tokyo")}),
    "strings": lambda: TABLE.cast(pa.schema((name, pa.string()) for name in TABLE.column_names)),
    "chunks": lambda: pa.Table.from_batches(TABLE.to_batches(37)),
    "array": lambda: TABLE.to_pandas().to_numpy(),
    "lists": lambda: [list(row.values()) for row in TABLE.to_pylist()],
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_table_gives_the_same_model(form):
    model, X = TableClassifier().fit(TABLE, Y), FORMS[form]()
    expected = model.decision_function(TABLE)
    assert np.array_equal(model.decision_function(X), expected)
    assert np.array_equal(TableClassifier().fit(X, Y).decision_function(X), expected)


@pytest.mark.parametrize("form", ["pandas", "polars, categorical", "chunks"])
def test_a_table_of_many_pieces_is_read_whole(form, monkeypatch):
    model = TableClassifier().fit(TABLE, Y)
    expected = model.decision_function(TABLE)
    for module in (frames, encoder):
        monkeypatch.setattr(module, "PIECE", 64)
    assert np.array_equal(model.decision_function(FORMS[form]()), expected)
    assert TableClassifier().fit(FORMS[form](), Y).column_types_ == model.column_types_


def test_values_that_the_sample_misses_are_still_learned(monkeypatch):
    for module in (frames, encoder):
        monkeypatch.setattr(module, "PIECE", 8)
    rare = np.arange(N) == 123
    X = pd.DataFrame({"flag": rare * 1, "name": np.where(rare, "rare", "usual")})
    said = dict(TableClassifier().fit(X, Y).explain({"flag": 1, "name": "rare"}))
    assert {"flag >= 1", "name = rare"} <= set(said)


@pytest.mark.parametrize("part", ["weekday", "time", "month"])
def test_a_date_gives_its_parts(part):
    dates = pd.Series(np.datetime64("2015-01-01", "s") + RNG.integers(0, 3e8, 2000))
    y = {
        "weekday": dates.dt.day_of_week == 5,
        "time": dates.dt.hour < 6,
        "month": dates.dt.month == 2,
    }
    X = pd.DataFrame({"at": dates})
    model = TableClassifier().fit(X[:1500], y[part][:1500])
    assert model.score(X[1500:], y[part][1500:]) > 0.98
    assert next(iter(model.importances_)) == f"at {part}"


@pytest.mark.parametrize("form", ["%d/%m/%Y %H:%M:%S", "%m/%d/%Y %I:%M:%S %p", "%Y.%m.%d %H:%M:%S"])
def test_written_dates_are_read_in_the_order_that_training_showed(form):
    written = [date.strftime(form) for date in DATES.tolist()]
    model = pickle.loads(pickle.dumps(fitted(written)))
    expected = fitted(DATES).decision_function(pa.table({"c": DATES}))
    assert [model.decision_function(pa.table({"c": [text]}))[0] for text in written[:40]] == list(
        expected[:40]
    )


def test_dates_that_fit_both_orders_are_not_guessed():
    assert fitted(RNG.choice(["01/02/2024", "03/04/2024"], N)).column_types_ == {"c": "category"}


def test_a_later_frame_may_hold_the_same_values_in_another_type():
    names = RNG.choice(["1", "2", "3+", "caf\u00e9"], N)
    model = fitted(names)
    expected = model.decision_function(pa.table({"c": ["2", None, "caf\u00e9"]}))
    assert np.array_equal(model.decision_function(pa.table({"c": [2, None]})), expected[:2])
    assert model.decision_function(pa.table({"c": [" cafe\u0301 "]})) == expected[2]
    for cells in (names, NUMBERS, DATES):
        model = fitted(cells)
        gaps = [[None], [np.nan], pa.array([None], pa.string()), pa.array([None], pa.date32())]
        assert len({model.decision_function(pa.table({"c": gap}))[0] for gap in gaps}) == 1


@pytest.mark.parametrize(
    ("before", "after", "message"),
    [
        (NUMBERS, "ten", "column 'c' must hold numbers, but has 'ten'"),
        (NUMBERS, dt.date(2024, 1, 1), "column 'c' must hold numbers"),
        (DATES, 1.7e9, "column 'c' must hold dates"),
        (DATES, "1/2/24", "column 'c' must hold dates, but has '1/2/24'"),
        (RNG.choice(WORDS, N), 3, "column 'c' must hold strings"),
    ],
)
def test_a_column_of_another_kind_is_refused_by_name(before, after, message):
    model = fitted(before)
    with pytest.raises(ValueError, match=message):
        model.predict(pa.table({"c": [after]}))
    with pytest.raises(ValueError, match=message):
        model.predict_one({"c": after})


def test_a_column_that_cannot_be_read_is_named_and_can_be_ignored():
    X = pa.table({"tags": [["a"]] * N, "c": NUMBERS})
    with pytest.raises(ValueError, match="column 'tags' cannot be read"):
        TableClassifier().fit(X, Y)
    model = TableClassifier(column_types={"tags": "ignore"}).fit(X, Y)
    assert model.column_types_ == {"tags": "ignore", "c": "number"}


def test_declared_types_overrule_the_guess_or_are_refused():
    assert (
        fitted(RNG.integers(5, size=N), column_types={"c": "category"}).column_types_["c"]
        == "category"
    )
    with pytest.raises(ValueError, match="'c' must hold numbers, but has 'late' in row 0"):
        fitted(WORDS * 50, column_types={"c": "number"})
    with pytest.raises(ValueError, match="'d', which is not a column"):
        fitted(NUMBERS, column_types={"d": "number"})
    with pytest.raises(ValueError, match="'c' cannot have the type 'float'"):
        fitted(NUMBERS, column_types={"c": "float"})
