import json

import numpy as np
import pytest

from perceptron.bench import report, training, workloads
from perceptron.bench.__main__ import main


def test_a_workload_is_seeded_and_has_the_stated_shape():
    workload = workloads.Workload(500, 1000, 30, 4)
    first, again = workload.make(), workload.make()
    assert (first.X != again.X).nnz == 0
    assert first.X.shape == (500, 1000)
    assert (np.count_nonzero(first.X.toarray(), axis=1) == 30).all()
    assert set(first.y) == {0, 1, 2, 3}
    assert str(workload) == "sparse 0.5k x 30 of 1k, 4 classes"


@pytest.mark.parametrize(
    "workload", [workloads.Workload(600, 5), workloads.Workload(600, 40, 5, 3)]
)
def test_the_numpy_loop_really_learns(workload):
    X, y, X_test, y_test = workload.make()
    scores = X_test @ training.numpy_loop(X, y, workload.n_classes, True).T
    predicted = scores[:, 0] > 0 if workload.n_classes == 2 else scores.argmax(axis=1)
    assert np.mean(predicted == y_test) > 0.6


def test_the_command_prints_and_draws_every_learner(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr(workloads, "QUICK", [workloads.Workload(500, 100, 5)])
    main(["--quick", "--json", "--plot", str(tmp_path / "chart.png")])
    printed = json.loads(capsys.readouterr().out)
    figures = [report.Figure(**figure) for figure in printed["figures"]]
    assert {"perceptron", "LinearSVC", "river", "NumPy loop"} <= {f.learner for f in figures}
    assert printed["machine"]["kernels"] in report.table(figures)
    assert all(f.accuracy > 0.3 for f in figures if f.learner == "perceptron" and f.accuracy)
    assert "Perceptron.fit: " in report.conclusion(figures)
    assert (tmp_path / "chart.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("ours", "verdict"), [(0.8, "2.0x slower"), (0.9, "3.0x faster"), (0.99, "9.0x faster")]
)
def test_the_rival_is_the_fastest_peer_that_is_as_accurate(ours, verdict):
    seconds = {"perceptron": 2, "quick": 1, "good": 6, "best": 18}
    accuracy = {"perceptron": ours, "quick": 0.8, "good": 0.897, "best": 0.91}
    lines = report.table(report.figures_of("rows", "fit", 1, seconds, accuracy)).splitlines()
    assert lines[-4].endswith(verdict)
