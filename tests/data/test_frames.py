import datetime
import subprocess
import sys
import tracemalloc
from decimal import Decimal

import narwhals as nw
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from oracles import same_bits
from scipy import sparse

from perceptron import Perceptron, TextClassifier

LIBRARIES = {
    "pandas": pd.DataFrame,
    "pandas of objects": lambda columns: pd.DataFrame(columns, dtype=object),
    "polars": pl.DataFrame,
    "pyarrow": pa.table,
    "pyarrow batch": pa.record_batch,
    "narwhals": lambda columns: nw.from_native(pd.DataFrame(columns)),
}
COLUMNS = {
    "polars": pl.Series,
    "polars categories": lambda items: pl.Series(items, dtype=pl.Categorical),
    "pyarrow": pa.array,
    "pyarrow chunks": lambda items: pa.chunked_array([items[:1], items[1:]]),
    "pyarrow dictionary": lambda items: pa.array(items).dictionary_encode(),
    "pandas": pd.Series,
}
any_frame = pytest.mark.parametrize("frame", LIBRARIES.values(), ids=LIBRARIES)
any_column = pytest.mark.parametrize("column", COLUMNS.values(), ids=COLUMNS)
GOOD = {
    "age": [31, 45, 27, 52],
    "score": [0.5, 1.5, -1.0, 2.25],
    "member": [True, False, True, False],
    "price": [Decimal("1.50"), Decimal("2.25"), Decimal("0.75"), Decimal("3.00")],
}
X, y = np.array(list(GOOD.values()), float).T, [0, 1, 0, 1]


@any_frame
def test_any_frame_gives_the_model_of_its_numbers(frame):
    model = Perceptron().fit(frame(GOOD), y)
    assert same_bits(model, Perceptron().fit(X, y))
    assert model.feature_names_in_.tolist() == list(GOOD)
    assert model.predict(pd.DataFrame(GOOD)).tolist() == model.predict(frame(GOOD)).tolist() == y
    with pytest.raises(ValueError, match="column 0 is 'price', where fit had 'age'"):
        model.predict(frame(dict(reversed(GOOD.items()))))


@any_frame
@pytest.mark.parametrize(
    "cell", ["12", datetime.date(2024, 1, 2), datetime.datetime(2024, 1, 2), datetime.timedelta(1)]
)
def test_dates_and_digit_strings_are_refused_by_name(frame, cell):
    with pytest.raises(ValueError, match=r"column 'score' holds .* TableClassifier"):
        Perceptron().fit(frame(GOOD | {"score": [cell] * 4}), y)


@any_frame
@pytest.mark.parametrize("name", GOOD)
def test_a_gap_is_refused_by_its_row_and_the_name_of_its_column(frame, name):
    model, bad = Perceptron().fit(frame(GOOD), y), frame(GOOD | {name: [*GOOD[name][:3], None]})
    for call in (model.predict, lambda X: model.fit(X, y), lambda X: model.partial_fit(X, y)):
        with pytest.raises(ValueError, match=f"row 3 has NaN in column '{name}'"):
            call(bad)


def test_a_pandas_name_may_repeat_and_a_lazy_frame_is_refused():
    assert Perceptron().fit(pd.DataFrame(X, columns=list("aabb")), y).score(X, y) == 1
    with pytest.raises(TypeError, match="lazy: collect"):
        Perceptron().fit(pl.LazyFrame(GOOD), y)


@any_column
def test_any_column_serves_as_texts_and_as_labels(column):
    texts, labels = ["good day", "bad day", "good work", "bad work"], ["up", "down", "up", "down"]
    model = TextClassifier().fit(column(texts), column(labels))
    assert list(model.predict(column(texts))) == labels
    assert Perceptron().fit(X, column(labels)).score(X, column(labels)) == 1
    with pytest.raises(ValueError, match="label of row 2 is missing"):
        Perceptron().fit(X, column(["up", "down", None, "down"]))
    with pytest.raises(TypeError, match="row 1 is"):
        model.predict(column(["good", None]))


@any_frame
def test_a_frame_is_no_list_of_texts(frame):
    with pytest.raises(TypeError, match="pass one column"):
        TextClassifier().fit(frame({"a": ["x", "y"], "b": ["x", "y"]}), [0, 1])


@pytest.mark.parametrize("column", [list, pd.Series, pl.Series, pa.array])
def test_one_long_label_costs_only_its_own_length(column):
    rows = sparse.csr_array(np.arange(20_000.0)[:, None] % 2)
    labels = column(["long" * 1000, *["a", "b"] * 9999, "a"])
    tracemalloc.start()
    try:
        predicted = Perceptron().fit(rows, labels).predict(rows)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert predicted[1:3].tolist() == ["a", "b"]
    assert peak < 20_000 * 500  # padded, a row takes 16,000 bytes


@pytest.mark.parametrize("container", [np.array, list])
@pytest.mark.parametrize("dtype", ["M8[ns]", "m8[ns]", "M8[D]"])
def test_times_stay_times_as_labels(container, dtype):
    labels = np.array([10, 20, 10, 20], dtype)
    model = Perceptron().fit(X, container(labels))
    assert model.predict(X).dtype == dtype
    streamed = Perceptron()
    for row, label in [*zip(X, labels, strict=True)] * 50:
        streamed.learn_one(row, label)
    for each in model, streamed:
        assert each.predict_one(X[1]) == labels[1]
        assert not isinstance(each.predict_one(X[1]), int)


def test_narwhals_is_not_imported_for_arrays_lists_or_sparse_matrices():
    code = """if True:
        import sys, numpy, perceptron, scipy.sparse
        for form in list, numpy.array, scipy.sparse.csr_array:
            perceptron.Perceptron().fit(form([[0], [1]]), numpy.array([0, 1])).predict(form([[1]]))
        perceptron.TextClassifier().fit(iter(["a", "b"]), (0, 1)).predict(numpy.array(["a"]))
        print("narwhals" in sys.modules)
    """
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).stdout[:5] == b"False"
