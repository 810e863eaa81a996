import numpy as np
import pytest

from perceptron._features.table.evidence import Residuals
from perceptron._features.table.terms import Terms

SIZES = [5, 300, 70_000]
RNG = np.random.default_rng(0)
CODES = [RNG.integers(size, size=101).astype(np.min_scalar_type(size)) for size in SIZES]
LEVELS = [
    np.arange(size, dtype=np.uint32) // step for size, step in zip(SIZES, [1, 50, 7], strict=True)
]
SLOPE = np.linspace(-1, 1, 300, dtype=np.float32)
LOOKUPS = [[(field, LEVELS[field]) for field in term] for term in [(2,), (0, 1), (0, 1, 2)]]
TERMS = Terms(SIZES, LOOKUPS, [(1, SLOPE)], 1024, 10)


def expanded(codes, start=0):
    n = len(codes[0]) - start
    cells, values = np.empty((n, 4), np.int32), np.empty((n, 4), np.float32)
    TERMS.expand(codes, start, 4 * np.arange(n + 1, dtype=np.int64), cells.ravel(), values.ravel())
    return cells, values


def test_each_combination_of_levels_has_its_cell():
    cells, values = expanded(CODES)
    a, b, c = (levels[codes] for levels, codes in zip(LEVELS, CODES, strict=True))
    assert np.array_equal(cells[:, :3].T, [np.full(101, 10), 11 + c, 10_011 + a + 5 * b])
    assert np.array_equal(values.T, [SLOPE[CODES[1]], *np.ones((3, 101))])
    assert 10_041 <= cells[:, 3].min() <= cells[:, 3].max() < TERMS.n_cells == 10_041 + 1024
    assert len(np.unique(cells[:, 3])) > 90


def test_one_row_and_a_later_start_give_the_same_entries():
    cells, values = expanded(CODES)
    assert np.array_equal(expanded(CODES, 40)[0], cells[40:])
    for row in (0, 33, 100):
        one = TERMS.expand_one([int(codes[row]) for codes in CODES])
        assert np.array_equal(one, [cells[row], values[row]])


def test_a_code_beyond_its_field_stays_inside_the_weights():
    cells, _ = expanded([np.full(3, np.iinfo(codes.dtype).max, codes.dtype) for codes in CODES])
    assert cells.max() < TERMS.n_cells
    with pytest.raises(ValueError, match="lacks codes"):
        expanded([CODES[0], CODES[1][:50], CODES[2]])


@pytest.mark.parametrize("n_scores", [1, 5])
def test_a_cross_scores_the_agreement_in_its_cells(n_scores):
    levels = RNG.integers(4, size=(3, 400)).astype(np.uint16)
    residuals = RNG.normal(size=(400, n_scores)) + (levels[0] == levels[2])[:, None]
    cells = [residuals[(levels[0] == a) & (levels[2] == b)] for a in range(4) for b in range(4)]
    expected = sum(((r.sum(axis=0) ** 2).sum() - (r**2).sum()) / (len(r) + 10) for r in cells)
    left = Residuals(levels, residuals, 8)
    assert [score for score, _ in left.score([(0, 2), (2, 0)])] == pytest.approx(
        [expected] * 2, rel=1e-4
    )
    left.absorb((0, 2), 1.0)
    assert left.score([(0, 2)])[0][0] < expected / 4
