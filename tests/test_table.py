import json
import pickle
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from damage import damaged
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import check_estimator

import perceptron
from perceptron import TableClassifier, TextClassifier


def customers(n, seed):
    """A frame, labels, and their true probabilities: a curve, a category and a cross."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "id": [f"secret-{seed}-{row}" for row in range(n)],
            "age": rng.integers(18, 80, n),
            "hours": rng.normal(40, 10, n),
            "plan": rng.choice(["free", "pro", "$team^$"], n),
            "noise": rng.normal(size=n),
        }
    )
    cross = np.where((X.hours > 40) == (X.plan == "pro"), 1.5, -1.5)
    truth = 1 / (1 + np.exp(1 - ((X.age - 50) / 20) ** 2 - (X.plan == "free") - cross))
    return X, np.where(rng.random(n) < truth, "yes", "no"), truth.to_numpy()


def tickets(n, seed):
    """Three teams. The words tell billing from the others, and the product tells those apart."""
    rng = np.random.default_rng(seed)
    y = rng.choice(["app", "billing", "web"], n)
    words = ["please", "help", "today", "again", "my", "the", "now", "thanks"]
    topics = [rng.choice(["refund", "invoice"] if t == "billing" else ["crash", "slow"]) for t in y]
    body = [" ".join([*rng.choice(words, 4), topic]) for topic in topics]
    product = np.where(y == "billing", rng.choice(["app", "web"], n), y)
    return pd.DataFrame({"body": body, "product": product, "size": rng.normal(size=n)}), y


X, y, _ = customers(6000, 0)
X_NEW, Y_NEW, TRUTH = customers(3000, 1)
MODEL = TableClassifier().fit(X, y)
TICKETS, TEAMS = tickets(600, 0)
ROUTER = TableClassifier().fit(TICKETS, TEAMS)
BOTH = pytest.mark.parametrize(("model", "frame"), [(MODEL, X_NEW), (ROUTER, TICKETS)])


def same_scores(a, b, frame=X_NEW):
    return np.array_equal(a.decision_function(frame), b.decision_function(frame))


def test_its_probabilities_come_near_the_true_ones():
    assert log_loss(Y_NEW, MODEL.predict_proba(X_NEW)) < 1.07 * log_loss(Y_NEW, TRUTH)


def test_the_cross_is_found_and_interactions_limits_the_crosses():
    assert set(list(MODEL.importances_)[:2]) == {"hours & plan", "age"}
    plain, one = (TableClassifier(interactions=limit).fit(X, y) for limit in (0, 1))
    assert set(plain.importances_) == {"age", "hours", "plan", "noise"}
    assert set(one.importances_) - set(plain.importances_) == {"hours & plan"}
    assert plain.score(X_NEW, Y_NEW) < one.score(X_NEW, Y_NEW) - 0.05


def test_useless_columns_get_no_terms_and_hide_no_cross():
    rng = np.random.default_rng(0)
    A = rng.normal(size=(9000, 300))
    logits = 2 * A[:, 0] + 3 * A[:, 0] * np.sign(A[:, 200])
    labels = logits > rng.logistic(size=len(A))
    model = TableClassifier().fit(A[:6000], labels[:6000])
    assert len(model.importances_) < 100
    assert model.score(A[6000:], labels[6000:]) > np.mean((logits > 0) == labels) - 0.04
    assert model.predict_one(A[0]) == model.predict(A[:1])[0]


def test_a_one_hot_encoded_category_is_crossed_as_one_column():
    shop = np.random.default_rng(0).integers(12, size=len(X))
    frame = pd.get_dummies(X[["hours"]].assign(shop=shop), columns=["shop"])
    model = pickle.loads(pickle.dumps(TableClassifier().fit(frame, (X.hours > 40) == shop % 2)))
    assert next(iter(model.importances_)) == "hours & shop_0..shop_11"
    rows = frame[:40].assign(shop_3=np.arange(40) % 2)  # with none set, and with two
    singly = [model.predict_proba_one(row) for row in rows.to_dict("records")]
    assert np.allclose(singly, model.predict_proba(rows))


def test_a_rare_class_is_ranked_when_the_rows_are_sorted_by_label():
    rng = np.random.default_rng(0)
    A = rng.normal(size=(40_000, 3)) * [1, 1e6, 1e-6]
    truth = 1 / (1 + np.exp(5.5 - A[:, 0]))
    labels = rng.random(len(A)) < truth
    order = np.argsort(labels[:20_000], kind="stable")
    found = TableClassifier().fit(A[order], labels[order]).predict_proba(A[20_000:])[:, 1]
    best = roc_auc_score(labels[20_000:], truth[20_000:])
    assert roc_auc_score(labels[20_000:], found) > best - 0.03
    assert found.mean() == pytest.approx(labels[:20_000].mean(), rel=0.06)


@pytest.mark.parametrize("labels", [[0, 0, 0, 1], [0, 1, 1, 1], [0, 0, 1, 1], [0, 1, 2, 2]])
def test_four_rows_are_learned(labels):
    rows = [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert TableClassifier().fit(rows, labels).predict(rows).tolist() == labels


def test_text_and_a_category_beat_the_text_alone():
    new, teams = tickets(300, 1)
    alone = TextClassifier().fit(TICKETS.body, TEAMS).score(new.body, teams)
    assert ROUTER.score(new, teams) > 0.99 > 0.8 > alone


def test_the_top_labels_come_with_their_probabilities():
    labels, chances = ROUTER.predict_top(TICKETS, 2)
    assert np.array_equal(labels[:, 0], ROUTER.predict(TICKETS))
    assert np.allclose(chances, -np.sort(-ROUTER.predict_proba(TICKETS))[:, :2])


def test_columns_are_matched_by_name():
    shuffled = X_NEW[["plan", "noise", "hours", "age"]].assign(extra=1)
    assert np.array_equal(MODEL.decision_function(shuffled), MODEL.decision_function(X_NEW))
    assert MODEL.feature_names_in_.tolist() == list(X)
    with pytest.raises(ValueError, match="X lacks the column 'age'"):
        MODEL.predict(X_NEW.drop(columns="age"))
    with pytest.raises(ValueError, match="the row lacks the columns 'hours', 'noise'"):
        MODEL.predict_one({"age": 3, "plan": "pro"})


@BOTH
def test_one_row_in_any_form_gets_the_answer_of_a_batch(model, frame):
    for at in range(5):
        row = frame.iloc[at]
        for form in (row.to_dict(), row, row.tolist(), frame[at : at + 1]):
            assert model.predict_one(form) == model.predict(frame[:5])[at]
            assert model.predict_proba_one(form) == pytest.approx(
                model.predict_proba(frame[:5])[at]
            )


@BOTH
def test_no_rows_give_no_answers(model, frame):
    for empty in (frame[:0], pa.Table.from_batches([], pa.table(frame).schema)):
        assert model.predict_proba(empty).shape == (0, len(model.classes_))


@BOTH
@pytest.mark.parametrize("top", [2, 4, None])
def test_reasons_add_up_to_the_score_of_any_label(model, frame, top):
    row, scores = frame.iloc[0].to_dict(), model.decision_function(frame[:1])[0]
    for label, score in zip(
        model.classes_, scores if scores.ndim else [-scores, scores], strict=True
    ):
        reasons = model.explain(row, top, label)
        assert len(reasons) == (top or len(reasons))
        assert sum(added for _, added in reasons) == pytest.approx(score, abs=1e-4)
    assert model.explain(row, top) == model.explain(row, top, model.predict_one(row))


def test_reasons_name_what_the_row_has():
    row = {"age": 79, "hours": 55.0, "plan": "pro", "noise": None}
    said = dict(MODEL.explain(row, None, "yes"))
    assert any(name.startswith("age >= 7") and added > 0.5 for name, added in said.items())
    assert any(name.endswith("& plan = pro") and added > 0.5 for name, added in said.items())
    assert said["baseline"] == pytest.approx(MODEL.decision_function(X).mean(), abs=0.1)
    assert "noise missing" in said
    assert "plan = (other)" in dict(MODEL.explain(row | {"plan": "new"}, None))
    assert (
        ROUTER.explain({"body": "a refund", "product": None, "size": 0}, 1)[0][0] == "body: refund"
    )


def test_class_weights_move_the_decisions_and_not_the_probabilities():
    model = TableClassifier(class_weight={"yes": 4}).fit(X, y)
    found = MODEL.predict_proba(X_NEW)
    assert model.predict_proba(X_NEW) == pytest.approx(found, abs=1e-5)
    assert np.mean((model.predict(X_NEW) == "yes") == (found[:, 1] > 0.2)) > 0.999


def test_sample_weights_count_and_a_row_of_weight_zero_is_absent():
    heavy = TableClassifier().fit(X, y, np.where(y == "yes", 3.0, 1.0))
    shift = heavy.decision_function(X_NEW) - MODEL.decision_function(X_NEW)
    assert shift.mean() == pytest.approx(np.log(3), abs=0.2)
    padded = pd.concat([X_NEW.assign(plan="other", age=200), X])
    model = TableClassifier().fit(padded, np.r_[Y_NEW, y], np.arange(9000) >= 3000)
    assert same_scores(model, MODEL)


def test_heavy_rows_do_not_throw_the_model_off():
    weights = np.where(np.arange(len(X)) % 300, 1.0, 300.0)
    model = TableClassifier(interactions=0).fit(X, y, weights)
    assert log_loss(Y_NEW, model.predict_proba(X_NEW)) < 0.85  # it is 0.65 with even weights


def test_a_class_of_one_percent_gets_its_count():
    rng = np.random.default_rng(0)
    A = rng.normal(size=(100_000, 5))
    labels = rng.logistic(size=len(A)) < A @ [1, 0.5, -0.5, 0, 0] - 5
    found = TableClassifier().fit(A, labels).predict_proba(A)[:, 1]
    assert found.sum() == pytest.approx(labels.sum(), rel=0.05)


@pytest.mark.parametrize("times", [2, 3, 23])  # the last makes more than one piece
def test_a_repeated_table_gives_the_model_of_the_table(times):
    model = TableClassifier().fit(pd.concat([X] * times), np.tile(y, times))
    assert model.column_types_ == MODEL.column_types_
    assert log_loss(Y_NEW, model.predict_proba(X_NEW)) < 1.07 * log_loss(Y_NEW, TRUTH)
    assert b"secret" not in pickle.dumps(model)


def test_oversampled_rows_count_as_weights():
    frame = X[:600].assign(body=TICKETS.body)
    times, weights = np.where(y[:600] == "yes", 4, 1), np.arange(600) % 3
    rows = np.arange(600).repeat(times)
    copied = TableClassifier().fit(frame.iloc[rows], y[rows], weights[rows])
    assert same_scores(copied, TableClassifier().fit(frame, y[:600], weights * times), frame)


def test_rows_that_are_equal_by_chance_are_all_learned():
    rng = np.random.default_rng(0)
    shop = rng.integers(500, size=5000)
    frame = pd.DataFrame({"shop": [f"s{s}" for s in shop], "region": shop % 7})
    labels = rng.integers(2, size=500)[shop]
    assert TableClassifier().fit(frame, labels).score(frame, labels) > 0.99


def test_rows_far_commoner_than_the_others_are_learned_by_heart():
    rng = np.random.default_rng(0)
    A, labels = rng.normal(size=(4000, 6)), rng.integers(2, size=4000)
    rows = np.r_[np.arange(4000), np.arange(60).repeat(30)]
    model = TableClassifier().fit(A[rows], labels[rows])
    assert model.predict_proba(A[:60])[np.arange(60), labels[:60]].mean() > 0.85


def test_the_file_holds_no_address_of_a_single_row():
    mails = [f"once{row}@x.org" if row % 2 else f"often{row % 50}@x.org" for row in range(len(X))]
    saved = pickle.dumps(TableClassifier().fit(X.assign(mail=mails), y))
    assert b"often" in saved
    assert b"once" not in saved


def test_a_categorical_keeps_strings_that_spell_one_number_apart():
    frame = pd.DataFrame({"version": pd.Categorical(["1.1", "1.10"] * 20)})
    assert TableClassifier().fit(frame, [0, 1] * 20).score(frame, [0, 1] * 20) == 1


def test_a_boolean_column_refuses_other_numbers():
    model = TableClassifier().fit(pd.DataFrame({"paid": [True, False] * 20}), [1, 0] * 20)
    assert model.predict(pd.DataFrame({"paid": [1.0, 0.0, None]}))[:2].tolist() == [1, 0]
    with pytest.raises(ValueError, match=r"'paid' must hold booleans.* 37.5 in row 1"):
        model.predict(pd.DataFrame({"paid": [1, 37.5]}))
    for cell in (37.5, np.array([1, 2])):
        with pytest.raises(ValueError, match="'paid' must hold booleans"):
            model.predict_one({"paid": cell})


def test_validation_keeps_the_best_epoch():
    model = TableClassifier().fit(X, y, validation=(X_NEW, Y_NEW))
    found = roc_auc_score(Y_NEW, model.decision_function(X_NEW))
    assert found == pytest.approx(max(model.validation_scores_))
    with pytest.raises(ValueError, match="in the validation data, X lacks the column 'plan'"):
        model.fit(X, y, validation=(X_NEW.drop(columns="plan"), Y_NEW))
    assert TableClassifier(max_iter=1).fit(X, y).n_iter_ == 1


def test_threads_change_no_bit_and_the_seed_does():
    big, labels, _ = customers(40_000, 2)
    one, three = (TableClassifier(n_jobs=n_jobs).fit(big, labels) for n_jobs in (1, 3))
    assert same_scores(one, three, big)
    assert not same_scores(MODEL, TableClassifier(random_state=1).fit(X, y))


def test_fit_holds_far_less_than_the_frame():
    A = np.random.default_rng(0).normal(size=(200_000, 40))
    tracemalloc.start()
    TableClassifier(max_iter=1, interactions=2).fit(A, A[:, 0] > 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.4 * A.nbytes


def test_it_needs_no_pandas():
    code = """if True:
        import sys
        class Absent:
            def find_spec(self, name, *_):
                if name in ("pandas", "polars"):
                    raise ModuleNotFoundError(name)
        sys.meta_path.insert(0, Absent())
        import perceptron, pyarrow
        X = pyarrow.table({"a": ["x", None] * 9, "b": [True, None] * 9})
        assert perceptron.TableClassifier().fit(X, [0, 1] * 9).score(X, [0, 1] * 9) == 1"""
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_accepts_it():
    expected = {"check_sample_weight_equivalence_on_dense_data": "a weight is not a repeated row"}
    results = check_estimator(TableClassifier(), expected_failed_checks=expected, on_fail=None)
    assert len(results) > 50
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}
    search = GridSearchCV(TableClassifier(), {"interactions": [0, 5]}, cv=2).fit(X, y)
    assert search.best_params_ == {"interactions": 5}


@BOTH
def test_it_is_saved_and_pickled_whole(model, frame, tmp_path):
    model.save(tmp_path / "model")
    for twin in (perceptron.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert same_scores(twin, model, frame)
        assert twin.explain(frame.iloc[0]) == model.explain(frame.iloc[0])
        assert (twin.column_types_, twin.importances_) == (model.column_types_, model.importances_)


def test_the_file_holds_no_id_no_measurement_and_no_word_of_a_single_row():
    frame = X[:600].assign(body=[f"{text} secret{row}x" for row, text in enumerate(TICKETS.body)])
    saved = pickle.dumps(TableClassifier().fit(frame, TEAMS))
    assert b"refund" in saved
    assert b"secret" not in saved
    assert not any(number.tobytes() in saved for number in frame.hours.to_numpy())


@pytest.mark.filterwarnings("ignore")
@given(st.data())
def test_a_damaged_file_is_refused_or_works(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "damaged.npz"
    ROUTER.save(path)
    with np.load(path) as file:
        arrays = dict(file)
    meta = json.loads(arrays.pop("meta").tobytes())
    columns = meta["state"]["columns"]
    holder = data.draw(
        st.sampled_from([arrays, meta["state"], *columns, *(c["fields"][0] for c in columns[1:])])
    )
    key = data.draw(st.sampled_from(sorted(holder)))
    holder[key] = data.draw(damaged(holder[key]))
    text = json.dumps(meta, default=lambda junk: None).encode()
    try:
        np.savez(path, meta=np.frombuffer(text, np.uint8), **arrays)
        model = perceptron.load(path)
        assert len(model.predict(TICKETS[:9])) == 9
        assert model.explain(TICKETS.iloc[0])
    except ValueError:
        pass


def test_plots_show_what_explain_counts():
    def drawn(model, term=None):
        ax = model.plot(term, ax=Figure().subplots())
        ax.figure.draw_without_rendering()
        return ax

    assert [bar.get_width() for bar in drawn(MODEL).patches] == list(MODEL.importances_.values())
    said = dict(MODEL.explain({"age": 79, "hours": 0, "plan": "pro", "noise": 0}, None, "yes"))
    assert max(bar.get_width() for bar in drawn(MODEL, "plan").patches) > 0
    oldest = drawn(MODEL, "age").lines[1].get_ydata()[-1]
    assert min(abs(oldest - added) for added in said.values()) < 0.05
    assert np.ptp(drawn(MODEL, ("plan", "hours")).images[0].get_array()) > 2
    assert drawn(ROUTER, "body").get_yticklabels()[-1].get_text().startswith(("refund", "invoice"))
    with pytest.raises(ValueError, match="'id' is no column or pair"):
        MODEL.plot("id")
