from datetime import UTC, datetime

import numpy as np
import pytest

from perceptron._features.table import binning
from perceptron._features.table.fields import Bins


def bins_of(cells, n_bins=32):
    values, counts, whole = binning.count_values(np.sort(np.asarray(cells, float)))
    return Bins(
        "x", "whole" if whole else "real", *binning.choose_bins(values, counts, whole, n_bins)
    )


def codes_of(field, cells):
    out = np.empty(len(cells), np.uint8)
    field.encode(np.asarray(cells, float), out)
    return out


@pytest.mark.parametrize("n_edges", [1, 2, 7, 8, 9, 300])
def test_codes_are_those_of_a_sorted_search(n_edges):
    rng = np.random.default_rng(n_edges)
    edges = np.sort(rng.choice(1000, n_edges, replace=False)).astype(float)
    cells = np.r_[rng.integers(-5, 1005, 501), edges, np.inf, -np.inf, np.nan]
    out = np.empty(len(cells), np.uint16)
    binning.find_codes(cells, edges, False, out)
    assert out.tolist() == [*(np.searchsorted(edges, cells[:-1], "right") + 1), 0]
    binning.find_codes(cells, edges, True, out)
    places = {edge: place + 1 for place, edge in enumerate(edges)}
    assert out.tolist() == [*(places.get(cell, n_edges + 1) for cell in cells[:-1]), 0]


def test_values_are_counted_as_numpy_does():
    cells = np.random.default_rng(0).integers(0, 50, 300).astype(float)
    values, counts, whole = binning.count_values(np.sort(np.r_[cells, np.nan]))
    assert np.array_equal([values, counts], np.unique(cells, return_counts=True))
    assert whole


@pytest.mark.parametrize("scale", [1e-200, 1e-3, 1, 1e9, 1e300])
def test_bins_are_equally_full_and_no_edge_is_a_cell(scale):
    cells = np.random.default_rng(0).lognormal(size=3200) * scale
    field = bins_of(cells)
    assert np.bincount(codes_of(field, cells))[1:] == pytest.approx([100] * 32, abs=35)
    assert not np.isin(field.edges, cells).any()


def test_a_tied_value_leaves_bins_for_the_rest_and_shares_none():
    cells = np.r_[np.zeros(9000), np.arange(1, 1001)]
    codes = codes_of(bins_of(cells), cells)
    assert codes.max() > 25
    assert codes[8999] != codes[9000]


def test_each_of_a_few_values_has_a_bin_however_rare():
    cells = np.r_[-np.inf, np.zeros(5000), 1, 2, np.full(5000, 3), np.inf]
    assert np.unique(codes_of(bins_of(cells), cells)).tolist() == [1, 2, 3, 4, 5, 6]


def test_a_condition_names_the_whole_numbers_of_its_bins():
    field = bins_of([-2, -1, 0, 1, 2, 3])
    said = [field.condition(*codes) for codes in [(0, 0), (1, 2), (2, 3), (3, 3), (3, 5), (6, 6)]]
    assert said == ["x missing", "x <= -1", "x -1 to 0", "x = 0", "x 0-2", "x >= 3"]


def test_date_parts_are_those_of_the_calendar():
    seconds = np.random.default_rng(0).integers(0, 20e9, 5000).astype(float)
    seconds = np.r_[seconds, 86400.0 * np.arange(10_900, 11_100), 4107456000, 4107542400]
    dates = [datetime.fromtimestamp(second, UTC) for second in seconds]
    cycle = 146097 * 86400  # 400 years, after which the calendar repeats
    for shifted in (seconds, seconds - 2 * cycle):
        found = [
            binning.date_parts(shifted, part)
            for part in (binning.WEEKDAY, binning.MINUTE, binning.MONTH)
        ]
        assert np.transpose(found).tolist() == [
            [date.weekday(), 60 * date.hour + date.minute, date.month - 1] for date in dates
        ]
