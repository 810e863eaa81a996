"""How much of the speed comes from shuffling runs of rows: ten epochs in each kind of order.

Usage: python bench/shuffle.py
"""

from functools import partial

import numpy as np

from perceptron._data.matrices import as_rows
from perceptron._model.jobs import squared_norms
from perceptron._model.prediction import best_classes
from perceptron._model.rule import Rule
from perceptron._model.state import new_weights
from perceptron._training.epochs import Examples, epochs
from perceptron._training.shuffle import Shuffler
from perceptron.bench.timing import race
from perceptron.bench.workloads import Workload

DEFAULTS = Rule(margin=2.0, bias_step=0.0, bias_share=0.1, average=True)


def train(examples, orders):
    weights = new_weights(examples.rows.n_features, DEFAULTS)
    list(epochs(weights, examples, len(orders), iter(orders).__next__))
    return weights


def main():
    for workload in (Workload(1_000_000, 2**20, 30), Workload(500_000, 54)):
        X, y, X_test, y_test = workload.make()
        rows, codes = as_rows(X), y.astype(np.int32)
        examples = Examples(rows, codes, norms=squared_norms(rows))
        draws = {
            "long runs": Shuffler(codes, 2, 0).draw,
            "woven runs of 4": Shuffler(np.sort(codes), 2, 0).draw,  # as for sorted labels
            "full shuffle": partial(np.random.default_rng(0).permutation, len(y)),
        }
        orders = {name: [draw().copy() for _ in range(10)] for name, draw in draws.items()}
        calls = {name: partial(train, examples, each) for name, each in orders.items()}
        for name, (seconds, weights) in race(calls).items():
            accuracy = np.mean(best_classes(weights, as_rows(X_test)) == y_test)
            print(f"{workload}, {name}: {1e3 * seconds:.0f} ms, accuracy {accuracy:.1%}")


if __name__ == "__main__":
    main()
