"""The search for crosses: greedy, on what a model without them gets wrong."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from heapq import heappop, heappush
from itertools import chain, combinations

import numpy as np
from numpy.typing import NDArray

from perceptron._data.labels import Floats
from perceptron._features.table.columns import Column
from perceptron._features.table.encoder import Coded, in_threads
from perceptron._features.table.evidence import Residuals
from perceptron._features.table.fields import SET, Bins, Field
from perceptron._features.table.layout import Cross, Layout
from perceptron._features.table.terms import MAX_PARTS

LEVELS = 8  # of a number, during the search
CANDIDATES = 24  # the fields that may be crossed: those that tell most by themselves
EXTENDERS = 10  # those of them that may be added to a cross: the ones in the best pairs
CAUTION = 1.5  # standard deviations that are taken off every score
THRESHOLD = 3  # what must then be left of it, in mean squared residuals
ABSORBED = 0.1  # the share of its cells' residuals that a chosen cross leaves to no other
WORTH_EXTENDING = 0.7  # a longer cross must score this share of what its parent did


def with_crosses(
    layout: Layout, coded: Coded, raw: Floats, residuals: Floats, limit: int, n_jobs: int
) -> Layout:
    """Add up to `limit` crosses, and settle which numbers also serve as categories.

    `residuals` are those of the first rows under the layout's model, and `raw` under none.
    `coded` is changed to fit the new layout.
    """
    search = Search(_levels(layout, coded, len(raw)), residuals, n_jobs)
    trials: list[Cross] = [(place,) for place in layout.on_trial]
    scores = zip(layout.on_trial, search.scores(trials), strict=True)
    layout = _without(layout, coded, {place for place, score in scores if score <= search.bar})
    crosses: list[Cross] = [(place,) for place in layout.on_trial]
    if limit and len(layout.fields) > 1:
        layout = replace(layout, one_hots=_one_hots(layout, coded))
        levels = _levels(layout, layout.add_one_hots(coded), len(raw))
        strengths = Search(levels, raw, n_jobs).scores([(place,) for place in range(len(levels))])
        best = np.argsort(np.negative(strengths), kind="stable")[:CANDIDATES].tolist()
        crosses += Search(levels, residuals, n_jobs).run(layout.fields, best, limit)
    return replace(layout, crosses=crosses)


class Search:
    """Scores crosses on one sample of residuals."""

    def __init__(self, levels: NDArray[np.uint16], residuals: Floats, n_jobs: int) -> None:
        self.n_rows, self.n_jobs = len(residuals), n_jobs
        self.residuals = Residuals(levels, residuals, max(self.n_rows.bit_length() - 2, 8))
        self.bar = THRESHOLD * self.residuals.noise()

    def scores(self, crosses: list[Cross]) -> list[float]:
        step = -(-len(crosses) // self.n_jobs) or 1
        parts = [crosses[start : start + step] for start in range(0, len(crosses), step)]
        score = partial(self.residuals.score, caution=CAUTION)
        return list(chain.from_iterable(in_threads(score, parts, step * self.n_rows, self.n_jobs)))

    def run(self, fields: list[Field], candidates: list[int], limit: int) -> list[Cross]:
        """Take the best cross, absorb some of what it explains, and offer its extensions."""
        chosen: list[Cross] = []
        queue: list[tuple[float, Cross, int]] = []  # with how many were chosen when it was scored
        seen: set[frozenset[int]] = set()

        def enqueue(crosses: list[Cross], bar: float) -> None:
            for cross, score in zip(crosses, self.scores(crosses), strict=True):
                if score > bar:
                    heappush(queue, (-score, cross, len(chosen)))

        def offer(crosses: Iterable[Cross], bar: float) -> None:
            new = [cross for cross in crosses if frozenset(cross) not in seen]
            seen.update(map(frozenset, new))
            # A number and its categories have one name, and crossing them would add nothing.
            enqueue([c for c in new if len({fields[f].name for f in c}) == len(c)], bar)

        offer(combinations(candidates, 2), self.bar)
        paired = dict.fromkeys(field for _, pair, _ in sorted(queue) for field in pair)
        extras = list(paired | dict.fromkeys(candidates))[:EXTENDERS]
        while queue and len(chosen) < limit:
            priority, cross, age = heappop(queue)
            if age < len(chosen):  # scores fall with time, so only the leader's need be current
                enqueue([cross], self.bar)
                continue
            chosen.append(cross)
            self.residuals.absorb(cross, ABSORBED)
            if any(isinstance(fields[f], Bins) and fields[f].size > LEVELS + 1 for f in cross):
                heappush(
                    queue, (priority, cross, age)
                )  # a second grid, shifted, sharpens the first
            if len(cross) < MAX_PARTS:
                bar = max(self.bar, -priority * WORTH_EXTENDING)
                offer(((*cross, field) for field in extras), bar)
        return chosen


def _levels(layout: Layout, coded: Coded, n_rows: int) -> NDArray[np.uint16]:
    levels = np.empty((len(layout.fields), n_rows), np.uint16)
    for field, codes, out in zip(layout.fields, coded.codes, levels, strict=True):
        field.levels(LEVELS).astype(np.uint16).take(codes[:n_rows], out=out, mode="clip")
    return levels


def _without(layout: Layout, coded: Coded, failed: set[int]) -> Layout:
    """Numbers that proved to be no codes lose their categories."""
    if not failed:
        return layout
    coded.codes[:] = [codes for place, codes in enumerate(coded.codes) if place not in failed]
    names = {layout.fields[place].name for place in failed}
    columns = [
        Column(old.name, "number", old.fields[:1], gaps=old.gaps) if old.name in names else old
        for old in layout.columns
    ]
    return replace(layout, columns=columns)


def _one_hots(layout: Layout, coded: Coded) -> list[range]:
    """The runs of three or more neighbouring flags of which no row has two set."""
    runs, taken = [range(0)], np.zeros(coded.n_rows, bool)
    for place, field in enumerate(layout.fields):
        if isinstance(field, Bins) and field.size == SET + 1:
            flag = coded.codes[place] == SET
            if runs[-1].stop == place and not (flag & taken).any():
                runs[-1], taken = range(runs[-1].start, place + 1), flag | taken
            else:
                runs.append(range(place, place + 1))
                taken = flag
    return [run for run in runs if len(run) > 2]
