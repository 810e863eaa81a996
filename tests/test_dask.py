import os

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from dask.sizeof import sizeof
from distributed import Client, LocalCluster, futures_of, get_worker
from oracles import make_data, same_bits
from scipy import sparse

import perceptron
import perceptron.dask
from perceptron import Perceptron
from perceptron._common.progress import Progress
from perceptron._training import shards as _shards

N_ROWS = 64_000

pytestmark = pytest.mark.filterwarnings("ignore:Running on a single-machine scheduler")


@pytest.fixture(scope="module")
def client():
    settings = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with (
        LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            **settings,
        ) as cluster,
        Client(cluster) as client,
    ):
        yield client


@pytest.fixture
def locally():
    with dask.config.set({"scheduler": "sync", "dataframe.shuffle.method": "disk"}):
        yield


def in_blocks(X, y, ends, form=np.asarray, known=True):
    def blocks(data, form):
        return da.concatenate(
            [
                da.from_delayed(
                    dask.delayed(form(part)),
                    part.shape if known else (np.nan, *part.shape[1:]),
                    part.dtype,
                )
                for part in np.split(data, ends)
            ]
        )

    return blocks(X, form), blocks(y, np.asarray)


@pytest.mark.filterwarnings("ignore:Sending large graph")
@pytest.mark.parametrize(
    ("n_classes", "arrangement"), [(2, "sorted"), (6, "uneven and empty"), (6, "lacking classes")]
)
def test_two_workers_match_one_machine(client, n_classes, arrangement):
    X, y = make_data(N_ROWS + 20_000, 12, n_classes)
    (X, X_test), (y, y_test) = np.split(X, [N_ROWS]), np.split(y, [N_ROWS])
    alone = Perceptron().fit(X, y).score(X_test, y_test)
    order, ends, form = np.arange(N_ROWS), np.arange(1, 32) * (N_ROWS // 32), np.asarray
    if arrangement == "sorted":
        order = np.argsort(y)
    elif arrangement == "lacking classes":
        order, form = np.argsort(y % 2 * (order % 3 > 0)), sparse.csr_array
    elif arrangement == "uneven and empty":
        ends = np.array([0, 0, 1, *np.repeat(np.geomspace(9, N_ROWS, 14).astype(int), 2)])
    data = in_blocks(X[order], y[order], ends, form, known=arrangement != "uneven and empty")
    assert data[0].numblocks[0] == 32
    assert perceptron.dask.fit(Perceptron(), *data).score(X_test, y_test) > alone - 0.005


def test_a_worker_killed_in_mid_fit_changes_nothing(client, monkeypatch):
    X, y = make_data(6000, n_classes=3)
    data = in_blocks(X + 100 * (np.arange(21) == 0), y, [1000, 2500, 4000])
    with dask.config.set(scheduler="sync"):
        expected = perceptron.dask.fit(Perceptron(max_iter=4), *data, n_shards=2)
    epochs, before = [], set(client.nthreads())

    def kill_a_worker_after_epoch_2(self, *_, **figures):
        epochs.append(figures)
        if len(epochs) == 2:
            with pytest.raises(OSError):
                client.run(os._exit, 1, workers=[min(before)])

    monkeypatch.setattr(Progress, "advance", kill_a_worker_after_epoch_2)
    assert same_bits(perceptron.dask.fit(Perceptron(max_iter=4), *data), expected)
    client.wait_for_workers(2)
    assert set(client.nthreads()) != before


def test_the_data_is_read_once_and_on_the_workers(client, tmp_path):
    def read(block):
        with open(tmp_path / "reads", "a") as log:
            print(get_worker().address, file=log)
        return block

    X, y = in_blocks(*make_data(400), [100, 200, 300])
    perceptron.dask.fit(
        Perceptron(max_iter=3, standardize=True), X.map_blocks(read, meta=X._meta), y
    )
    assert len((tmp_path / "reads").read_text().splitlines()) == 4


def test_bad_input_names_its_block(client):
    X, y = make_data(400)
    model = Perceptron().fit(X, y)
    X[250, 3] = np.nan
    data = in_blocks(X, y, [100, 200, 300])
    with pytest.raises(ValueError, match="in block 2, row 50 has NaN in column 3"):
        perceptron.dask.fit(Perceptron(), *data)
    lazy = perceptron.dask.predict(model, data[0])
    with pytest.raises(ValueError, match="in block 2, row 50 has NaN"):
        lazy.compute()


@pytest.mark.parametrize(("n_classes", "noise"), [(2, 0), (3, 0.1)])
@pytest.mark.parametrize("margin", [None, 2])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"average": False},
        {"standardize": True},
        {"class_weight": "balanced"},
        {"fit_intercept": False},
        {"standardize": False, "shuffle": False},
        {"window": 50},
    ],
)
def test_on_one_shard_the_settings_mean_what_they_do_on_one_machine(
    locally, settings, margin, noise, n_classes
):
    X, y = make_data(60, n_classes=n_classes, noise=noise)
    X = np.pi * X + 50 * (np.arange(21) == 0)
    settings = {"max_iter": 8, "margin": margin, **settings}
    alone = Perceptron(**settings).fit(X, y)
    mixed = perceptron.dask.fit(Perceptron(**settings), *in_blocks(X, y, [7, 30]), n_shards=1)
    assert mixed.mistakes_ == alone.mistakes_
    for _ in range(2):  # as fitted, and after training on
        np.testing.assert_allclose(
            mixed.decision_function(X), alone.decision_function(X), atol=1e-7
        )
        for model in (mixed, alone):
            model.set_params(class_weight=None).partial_fit(X, y)


def test_a_frame_gives_an_ordinary_model(locally, tmp_path):
    X, y = make_data(2000, 3, noise=0, density=1)
    frame = pd.DataFrame(X + 2000, columns=list("abc")).assign(label=np.array(["no", "yes"])[y])
    lazy = dd.from_pandas(frame, npartitions=5)
    model = perceptron.dask.fit(Perceptron(max_iter=5), lazy, "label", n_shards=7)
    predicted = perceptron.dask.predict(model, lazy[list("abc")])
    assert isinstance(predicted, da.Array)
    assert np.mean(predicted.compute() == frame["label"]) > 0.97
    model.save(tmp_path / "model")
    loaded = perceptron.load(tmp_path / "model")
    assert loaded.feature_names_in_.tolist() == list("abc")
    assert (
        loaded.partial_fit(frame[list("abc")], frame["label"]).score(X + 2000, frame["label"])
        > 0.97
    )


@pytest.mark.parametrize("source", ["parquet", "shuffled"])
def test_rows_and_labels_of_one_table_stay_paired(locally, tmp_path, source):
    X, y = make_data(4000, 10, noise=0, density=1)
    table = dd.from_pandas(pd.DataFrame(X).add_prefix("x").assign(label=y), npartitions=8)
    if source == "parquet":
        table.to_parquet(tmp_path)
        table = dd.read_parquet(tmp_path)
    else:
        table = table.shuffle("x0", shuffle_method="disk")
    model = perceptron.dask.fit(Perceptron(), table.drop(columns="label"), table["label"])
    assert model.score(X, y) > 0.98
    with pytest.raises(ValueError, match="block 0, X and y have different indexes"):
        _shards.split(pd.DataFrame(X), pd.Series(y)[::-1], 0, 1)


def reordered(how, n_keys=50):
    X, y = make_data(2000, 3, noise=0, density=1)
    frame = pd.DataFrame(X, columns=list("abc")).assign(label=y, key=np.arange(2000) % n_keys)
    table = dd.from_pandas(frame, npartitions=3)
    if how == "merge":
        return table.merge(dd.from_dict({"key": range(n_keys)}, 3), on="key", broadcast=False), X, y
    return getattr(table, how)("key"), X, y


@pytest.mark.parametrize("how", ["merge", "sort_values", "shuffle"])
def test_a_label_column_stays_with_its_rows_through_a_shuffle(client, how):
    table, X, y = reordered(how)
    model = perceptron.dask.fit(Perceptron(max_iter=3), table.drop(columns="key"), "label")
    assert model.score(X, y) > 0.97
    with pytest.raises(ValueError, match="X has no column 'lable'"):
        perceptron.dask.fit(model, table, "lable")


def persisted(*parts):
    """On Python 3.11, Dask can deadlock if a frame is used while its graph is being submitted."""
    parts = dask.persist(*parts)
    for future in futures_of(parts):
        future.exception()
    return parts


@pytest.mark.parametrize("scheduler", ["client", "locally"])
@pytest.mark.parametrize("how", ["merge", "sort_values", "shuffle"])
def test_rows_and_labels_from_separate_shuffles_are_refused(request, scheduler, how):
    request.getfixturevalue(scheduler)
    table, X, y = reordered(how, 50 + len(scheduler))  # Dask remembers how it shuffled a frame
    rows, labels = table[list("abc")], table["label"]
    pairs = [(rows.values, labels.values), (rows, labels.values)]
    if how == "merge":
        pairs += [persisted(rows) + persisted(labels), persisted(rows.values, labels.values)]
        pairs += [[persisted(part.to_dask_array(lengths=True))[0] for part in (rows, labels)]]
    for pair in pairs:
        with pytest.raises(ValueError, match=r"apart.*fit\(model, frame, 'label'\)"):
            perceptron.dask.fit(Perceptron(), *pair)
    if how == "merge":
        (whole,) = persisted(table)
        for pair in (rows, labels), (whole[list("abc")].values, whole["label"].values):
            assert perceptron.dask.fit(Perceptron(max_iter=3), *pair).score(X, y) > 0.97


def test_arrays_may_be_persisted_apart(client):
    X, y = make_data(400, noise=0)
    pair = [part.persist() for part in in_blocks(X, y, [100, 300])]
    assert perceptron.dask.fit(Perceptron(max_iter=5), *pair).score(X, y) > 0.9


def test_dask_knows_the_size_of_a_sparse_shard():
    X = sparse.csr_array(np.ones((2000, 30)))
    shard = _shards.split(X, np.arange(2000) % 2, 0, 1)[1]
    assert sizeof(shard) == pytest.approx(2000 * (30 * 12 + 4 + 8 + 4), rel=0.01)


def test_columns_in_blocks_float32_and_more_shards_than_rows_work(locally):
    X, y = make_data(6, noise=0)
    lazy = da.from_array(X.astype("f4"), (4, 10))
    model = perceptron.dask.fit(Perceptron(max_iter=9), lazy, y, n_shards=9)
    assert model.coef_.dtype == np.float32
    assert perceptron.dask.predict(model, lazy).compute().tolist() == y.tolist()


@pytest.mark.parametrize(
    ("settings", "labels", "message"),
    [
        ({"probability": True}, lambda y: y, "probability"),
        ({"margin": -1}, lambda y: y, "margin"),
        ({}, lambda y: 0 * y, "one class"),
        ({}, lambda y: y[1:], "120 rows but 119 labels"),
    ],
)
def test_what_cannot_work_is_refused_by_name(locally, settings, labels, message):
    X, y = make_data()
    with pytest.raises(ValueError, match=message):
        perceptron.dask.fit(Perceptron(**settings), da.from_array(X, (50, -1)), labels(y))
