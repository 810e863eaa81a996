import pytest
from river import checks, datasets, ensemble, evaluate, metrics, preprocessing

from perceptron.river import Classifier


def test_it_passes_the_checks_of_river():
    checks.check_estimator(Classifier())


@pytest.mark.parametrize(
    "make",
    [
        Classifier,
        lambda: preprocessing.StandardScaler() | Classifier(),
        lambda: ensemble.BaggingClassifier(Classifier(), n_models=3, seed=0),
        lambda: ensemble.ADWINBaggingClassifier(Classifier(), n_models=3, seed=0),
    ],
)
@pytest.mark.parametrize("stream", [datasets.Phishing, datasets.ImageSegments])
def test_it_learns_in_pipelines_and_ensembles(make, stream):
    assert evaluate.progressive_val_score(stream(), make(), metrics.Accuracy()).get() > 0.83
