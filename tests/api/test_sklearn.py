import numpy as np
import pytest
import sklearn
from oracles import make_data, same_bits
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from perceptron import Perceptron

X, y = make_data(300, 5, 3, noise=0, density=1)
ORDER_DEPENDENT = {
    "check_sample_weight_equivalence_on_dense_data": "a weight is not a repeated row",
    "check_sample_weight_equivalence_on_sparse_data": "a weight is not a repeated row",
}


@pytest.mark.filterwarnings("ignore")
def test_check_estimator_passes():
    results = check_estimator(Perceptron(), expected_failed_checks=ORDER_DEPENDENT, on_fail=None)
    assert len(results) > 50
    assert {r["check_name"]: r["exception"] for r in results if r["status"] == "failed"} == {}


@pytest.mark.parametrize("routing", [False, True])
def test_it_works_inside_meta_estimators(routing):
    with sklearn.config_context(enable_metadata_routing=routing):
        pipeline = make_pipeline(StandardScaler(), Perceptron())
        search = GridSearchCV(pipeline, {"perceptron__margin": [0, 2]}, n_jobs=2).fit(X, y)
        assert search.score(X, y) > 0.9
        assert cross_val_score(Perceptron(), X, y, scoring="f1_macro").mean() > 0.85
        assert CalibratedClassifierCV(Perceptron()).fit(X, y).score(X, y) > 0.85
        several = (X[:, :2] > 0).astype(int)
        assert OneVsRestClassifier(Perceptron()).fit(X, several).score(X, several) > 0.9


def test_requested_weights_are_routed_to_a_clone():
    weights = np.where(y == 0, 9.0, 1.0)
    with sklearn.config_context(enable_metadata_routing=True):
        asking = Perceptron().set_fit_request(sample_weight=True)
        routed = clone(make_pipeline(asking)).fit(X, y, sample_weight=weights)[-1]
        with pytest.raises(ValueError, match="not explicitly set"):
            make_pipeline(Perceptron()).fit(X, y, sample_weight=weights)
    assert same_bits(routed, Perceptron().fit(X, y, weights))


def test_repr_shows_the_changed_settings():
    assert repr(Perceptron(margin=1, n_jobs=None)) == "Perceptron(margin=1)"
    with pytest.raises(ValueError, match="'alpha'"):
        Perceptron().set_params(alpha=1)
