"""Every kind of matrix gives the same model, or an error that names the place."""

import numpy as np
import oracles
import pandas as pd
import polars as pl
import pytest
from oracles import make_data
from scipy import sparse

from perceptron import Perceptron

X, y = make_data(60, 9, 3)
X = np.abs(np.round(2 * X))


def unaligned(X):
    return np.frombuffer(b"\0" + X.tobytes(), offset=1).reshape(X.shape)


FORMS = {
    **oracles.LAYOUTS,
    **{
        kind: getattr(sparse, kind)
        for kind in (
            "csr_matrix",
            "csc_matrix",
            "csc_array",
            "coo_array",
            "lil_array",
            "dok_array",
            "bsr_array",
        )
    },
    **{kind: lambda X, kind=kind: X.astype(kind) for kind in (">f8", "i8", "u1", "f2", "g", "O")},
    "integer csr": lambda X: sparse.csr_array(X.astype(np.int16)),
    "fortran": np.asfortranarray,
    "strided rows": lambda X: np.repeat(X, 2, axis=0)[::2],
    "strided columns": lambda X: np.repeat(X, 2, axis=1)[:, ::2],
    "reversed": lambda X: X[::-1].copy()[::-1],
    "unaligned": unaligned,
    "masked": np.ma.array,
    "lists": lambda X: X.astype(int).tolist(),
    "tuples": lambda X: tuple(map(tuple, X)),
    "list of arrays": list,
    "pandas": pd.DataFrame,
    "mixed pandas": lambda X: pd.DataFrame(X).astype({0: "Int64", 1: "u1", 2: "f4"}),
    "polars": pl.DataFrame,
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_model(form):
    expected = Perceptron(max_iter=5).fit(oracles.csr(X), y)
    model = Perceptron(max_iter=5).fit(FORMS[form](X), y)
    np.testing.assert_allclose(model.coef_, expected.coef_, atol=1e-12)
    np.testing.assert_allclose(model.intercept_, expected.intercept_, atol=1e-12)
    np.testing.assert_allclose(
        model.decision_function(FORMS[form](X)), expected.decision_function(X), atol=1e-10
    )


def test_booleans_are_ones_and_zeros():
    assert oracles.same_bits(Perceptron().fit(X > 0, y), Perceptron().fit(np.sign(X), y))


def test_read_only_memory_maps_work_and_are_never_sorted(tmp_path):
    matrix = oracles.scrambled(X)
    for name in ("data", "indices", "indptr"):
        np.save(tmp_path / name, getattr(matrix, name))
        setattr(matrix, name, np.load(tmp_path / f"{name}.npy", mmap_mode="r"))
    assert Perceptron().fit(matrix, y).score(matrix, y) == Perceptron().fit(X, y).score(X, y)
    np.testing.assert_array_equal(matrix.indices, oracles.scrambled(X).indices)


def spoiled(part, at, value, index=np.int32):
    matrix = oracles.csr(np.eye(9)[:4], index)
    getattr(matrix, part)[at] = value
    return matrix


@pytest.mark.parametrize("method", ["fit", "partial_fit", "predict", "decision_function"])
@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (spoiled("indices", 2, -1), "row 2 has column -1"),
        (spoiled("indices", 2, 9), r"row 2 has column 9, but there are 9 features \(0 to 8\)"),
        (spoiled("indices", 2, -1, np.int64), "row 2 has column -1"),
        (spoiled("indices", 2, 2**32, np.int64), "row 2 has column 4294967296"),
        (spoiled("indptr", 3, 1), "row 2 runs from 2 to 1"),
        (spoiled("indptr", 4, 99), "row 3 runs from 3 to 99"),
        (spoiled("indptr", 0, -5), "row 0 runs from -5"),
        (spoiled("data", 1, np.nan), "row 1 has NaN in column 1"),
        (spoiled("data", 3, -np.inf).toarray(), "row 3 has infinity in column 3"),
        (np.ma.masked_equal(np.eye(9)[:4], 1), "row 0 has NaN"),
        ([[0] * 9, [0] * 9, [0] * 8 + [None], [0] * 9], "row 2 has NaN in column 8"),
        (np.array([[0] * 9] * 3 + [[0] * 8 + ["x"]], object), "row 3, column 8 of X holds 'x'"),
        (pd.DataFrame({"a": [1] * 4, "b": list("wxyz")}), "holds"),
        (np.ones((4, 9), complex), "Complex"),
        (np.ones(4), "Reshape"),
    ],
)
def test_a_bad_row_is_named(every_build, method, bad, message):
    model = Perceptron(max_iter=1).fit(X, y)
    with pytest.raises(ValueError, match=message):
        getattr(model, method)(bad, *([[0, 1, 0, 1]] if "fit" in method else []))


@pytest.mark.parametrize(
    ("kind", "part"),
    [("csc", "indices"), ("csc", "indptr"), ("coo", "row"), ("coo", "col"), ("bsr", "indptr")],
)
@pytest.mark.parametrize("value", [-1, 10**9])
def test_other_sparse_formats_are_checked_before_scipy_converts_them(kind, part, value):
    matrix = sparse.csr_array(X).asformat(kind)
    getattr(matrix, part)[1] = value
    with pytest.raises(ValueError, match=r"row|indptr"):
        Perceptron().fit(matrix, y)


@pytest.mark.parametrize(("kind", "part"), [("lil", "rows"), ("lil", "data"), ("dia", "offsets")])
def test_sparse_parts_of_unequal_lengths_are_refused(kind, part):
    matrix = sparse.csr_array(X[:4]).asformat(kind)
    setattr(matrix, part, getattr(matrix, part)[:-1])
    with pytest.raises(ValueError, match="do not fit together"):
        Perceptron().fit(matrix, y[:4])


@pytest.mark.parametrize(
    ("size", "dtype"), [(1e200, "f8"), (1e-200, "f8"), (1e19, "f4"), (1e-25, "f4")]
)
def test_extreme_values_ask_for_rescaling(size, dtype):
    with pytest.raises(ValueError, match="rescale"):
        Perceptron().fit((X * size).astype(dtype), y)


@pytest.mark.parametrize(
    ("size", "dtype"), [(2.0**320, "f8"), (2.0**-320, "f8"), (2.0**38, "f4"), (2.0**-40, "f4")]
)
def test_values_within_the_limits_give_the_right_model(size, dtype):
    scaled, usual = (X * size).astype(dtype), X.astype(dtype)
    np.testing.assert_array_equal(
        Perceptron().fit(scaled, y).predict(scaled), Perceptron().fit(usual, y).predict(usual)
    )


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_frame_columns_must_keep_their_order(frame):
    model = Perceptron().fit(frame({"a": X[:, 0], "b": X[:, 1]}), y)
    assert model.feature_names_in_.tolist() == ["a", "b"]
    swapped = frame({"b": X[:, 1], "a": X[:, 0]})
    for call in (model.predict, lambda X: model.partial_fit(X, y)):
        with pytest.raises(ValueError, match="column 0 is 'b', where fit had 'a'"):
            call(swapped)
    with pytest.raises(ValueError, match="column 0 is 'b'"):
        model.predict_one(pd.Series({"b": 1, "a": 2}))
    assert not hasattr(model.fit(X, y), "feature_names_in_")


@pytest.mark.parametrize("names", [[0, 1, 2], [5, 3, 4], ["a", "b", 0], ["a", "b", "c"]])
@pytest.mark.parametrize("row_by_row", [False, True])
def test_columns_with_names_of_any_type_must_keep_their_order(names, row_by_row):
    frame, model = pd.DataFrame(X[:, :3], columns=names), Perceptron()
    model.learn_one(frame.iloc[0], 1) if row_by_row else model.fit(frame, y)
    assert model.predict(frame).tolist() == model.predict(pd.DataFrame(X[:, :3])).tolist()
    assert hasattr(model, "feature_names_in_") == (names[-1] == "c")
    with pytest.raises(ValueError, match="same order: column 0"):
        model.predict(frame[names[::-1]])


@pytest.mark.parametrize("row", [sparse.csr_array(X[:1]), {"a": 1}, iter(X[0])])
def test_a_row_of_the_wrong_kind_is_told_the_right_one(row):
    with pytest.raises(ValueError, match=r"not a .* \(row.indices, row.data\)"):
        Perceptron().fit(X, y).predict_one(row)


def test_a_model_too_large_for_memory_is_refused_with_its_size():
    with pytest.raises(MemoryError, match=r"1,000,000,000,000 features .* 22,351.7 GiB"):
        Perceptron().fit(sparse.csr_array((2, 10**12)), [0, 1])
