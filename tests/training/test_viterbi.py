"""The Viterbi loop beside brute force, and its training beside the textbook's."""

from itertools import pairwise, product

import numpy as np
import pytest

from perceptron._model.rule import Rule
from perceptron._model.state import new_weights
from perceptron._training.sequences import PIECE, TokenRows, _in_pieces, weights_shape
from perceptron._training.viterbi import Decoder

N_COLUMNS = 12


def states_of(n_long, n_single):
    """Each state as (role, type), in the decoder's order."""
    long = [[(role, kind) for kind in range(n_long)] for role in "IEB"]
    return [*long[0], *long[1], *[("S", kind) for kind in range(n_single)], *long[2]]


def may_follow(before, after):
    if before[0] in "BI":
        return after[0] in "IE" and after[1] == before[1]
    return after[0] in "SB"


def valid_paths(states, n):
    for path in product(range(len(states)), repeat=n):
        steps = pairwise([("S", 0), *(states[state] for state in path), ("S", 0)])
        if all(may_follow(*step) for step in steps):
            yield path


def problem(n_long, n_single, lengths, seed, average=False):
    rng = np.random.default_rng(seed)
    states, n = states_of(n_long, n_single), sum(lengths)
    decoder = Decoder(np.zeros(len(states)), n_long, 2 * n_long if n_long else -1)
    n_features, n_classes = weights_shape(N_COLUMNS, decoder)
    weights = new_weights(n_features, Rule(average=average), n_classes, np.float32)
    weights["w"][1:] = rng.normal(size=weights["w"][1:].shape)
    indptr = np.cumsum([0, *rng.integers(0, 3, n)], dtype=np.int64)
    rows = TokenRows(
        np.cumsum([0, *lengths], dtype=np.int64),
        rng.integers(0, N_COLUMNS, (n, 2), np.int32),
        indptr,
        rng.integers(0, N_COLUMNS, indptr[-1], np.int32),
        rng.normal(size=indptr[-1]).astype(np.float32),
    )
    x = np.zeros((n, N_COLUMNS))
    np.add.at(x, (np.arange(n)[:, None], rows.fixed), 1)
    np.add.at(x, (np.repeat(np.arange(n), np.diff(indptr)), rows.columns), rows.values)
    x[:, 0] = 0
    return states, decoder, weights, rows, x


def moves_of(states, decoder, weights):
    return np.array(
        [
            [
                decoder.move(weights, p, c) if may_follow(a, b) else -np.inf
                for c, b in enumerate(states)
            ]
            for p, a in enumerate(states)
        ]
    )


def path_score(scores, moves, path):
    return scores[range(len(path)), path].sum() + moves[path[:-1], path[1:]].sum()


@pytest.mark.parametrize(("n_long", "n_single"), [(0, 1), (0, 2), (0, 5), (1, 2), (2, 3)])
def test_the_path_is_the_best_valid_one(every_build, n_long, n_single):
    states, decoder, weights, rows, x = problem(n_long, n_single, [1, 2, 0, 3, 4, 4, 3], n_single)
    scores, moves = x @ weights["w"][:N_COLUMNS], moves_of(states, decoder, weights)
    found = decoder.best_paths(weights, rows)
    for start, stop in pairwise(rows.starts):
        paths = list(valid_paths(states, stop - start))
        best = max(paths, key=lambda path: path and path_score(scores[start:stop], moves, path))
        assert tuple(found[start:stop]) == best


@pytest.mark.parametrize(("n_long", "n_single"), [(0, 17), (0, 70), (4, 5), (11, 22), (30, 50)])
def test_many_states_and_long_sentences_reach_the_best_score(every_build, n_long, n_single):
    states, decoder, weights, rows, x = problem(n_long, n_single, [150], 0)
    scores = (x @ weights["w"][:N_COLUMNS])[:, : len(states)]
    moves = moves_of(states, decoder, weights)
    best = np.where([role in "SB" for role, _ in states], scores[0], -np.inf)
    for row in scores[1:]:
        best = (best[:, None] + moves).max(axis=0) + row
    top = best[[role in "SE" for role, _ in states]].max()
    assert path_score(scores, moves, decoder.best_paths(weights, rows)) == pytest.approx(top, 1e-6)


@pytest.mark.parametrize("junk", [np.nan, np.inf, -np.inf, 3e38])
def test_any_weights_give_a_valid_path(every_build, junk):
    states, decoder, weights, rows, _ = problem(2, 3, [4], 0)
    weights["w"][1::2] = junk
    assert tuple(decoder.best_paths(weights, rows)) in set(valid_paths(states, 4))


def test_training_is_the_textbook_rule_with_a_bonus_and_a_rising_average(every_build):
    states, decoder, weights, rows, x = problem(1, 2, [3, 4, 2, 4], 1, average=True)
    rng, outside, bonus = np.random.default_rng(0), 2, 1.5
    truths = [rng.permutation(list(valid_paths(states, n)))[0] for n in np.diff(rows.starts)]
    order = np.array([2, 0, 3, 1, 0, 3], np.int64)
    w, moves = weights["w"][:N_COLUMNS].astype(float), moves_of(states, decoder, weights)
    history, expected_wrong = [], np.zeros(4)
    for i in order:
        truth, tokens = truths[i], x[rows.starts[i] : rows.starts[i + 1]]
        cost = bonus * (np.arange(len(states)) != truth[:, None])
        cost[:, outside] *= 2
        scores = tokens @ w + cost
        path = max(valid_paths(states, len(truth)), key=lambda p: path_score(scores, moves, p))
        for sign, each in ((1, truth), (-1, np.array(path))):
            np.add.at(w.T, each, sign * tokens)
            np.add.at(moves, (each[:-1], each[1:]), sign)
        history.append(w.copy())
        expected_wrong[i] = (truth != path).sum()

    wrong = np.zeros(4, np.int32)
    decoder.train(weights, rows, np.concatenate(truths).astype(np.int32), bonus, order, wrong)
    assert wrong.any() and wrong.tolist() == expected_wrong.tolist()
    np.testing.assert_allclose(weights["w"][:N_COLUMNS], w, atol=1e-5)
    np.testing.assert_allclose(moves_of(states, decoder, weights), moves, atol=1e-5)
    average = np.average(history, axis=0, weights=range(1, 7))
    np.testing.assert_allclose(weights.settled_copy()["w"][:N_COLUMNS], average, atol=1e-5)


def test_only_long_sentences_are_cut_and_never_inside_an_entity():
    starts = np.cumsum([0, 0, PIECE - 1, PIECE - 1, 0, 10 * PIECE, 5])
    may_open = np.arange(starts[-1]) % 7 == 0
    cuts = np.setdiff1d(pieces := _in_pieces(starts, may_open), starts)
    assert may_open[cuts].all() and starts[4] < cuts.min() < cuts.max() < starts[5]
    assert 0 < np.diff(pieces).min() <= np.diff(pieces).max() < 2 * PIECE
