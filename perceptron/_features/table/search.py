"""The search for crosses: greedy, on what a model without them gets wrong."""

from collections.abc import Iterable
from dataclasses import replace
from heapq import heappop, heappush
from itertools import accumulate, chain, combinations, product
from math import log

import numpy as np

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
LEADERS = 6  # the best of them, which are tried with every other field
CAUTION = 1.5  # standard deviations that are taken off every score
THRESHOLD = 3  # what must then be left of it, in mean squared residuals
ABSORBED = 0.1  # the share of its cells' residuals that a chosen cross leaves to no other
WORTH_EXTENDING = 0.7  # a longer cross must score this share of what its parent did


def with_crosses(
    layout: Layout, coded: Coded, ranked: list[int], residuals: Floats, limit: int, n_jobs: int
) -> Layout:
    """Add up to `limit` crosses, and settle which numbers also serve as categories.

    `ranked` lists the fields by how much they tell alone, and `residuals` are those of the first
    rows under the layout's model. The one-hot runs' codes are added to `coded`.
    """
    if limit:
        n_fields, layout = len(layout.fields), replace(layout, one_hots=_one_hots(layout, coded))
        flags = set(chain(*layout.one_hots))
        ranked = [field for field in ranked if field not in flags]
        ranked = [*ranked[:LEADERS], *range(n_fields, len(layout.fields)), *ranked[LEADERS:]]
    search = Search(layout.fields, layout.add_one_hots(coded), residuals, n_jobs)
    trials = zip(layout.on_trial, search.margins(list(zip(layout.on_trial)), CAUTION), strict=True)
    failed = {place for place, margin in trials if margin <= search.bar}
    crosses: list[Cross] = [(place,) for place in layout.on_trial if place not in failed]
    if limit:
        candidates = search.candidates([f for f in ranked if f not in failed], set(layout.silent))
        crosses += search.run(candidates, limit)
    return _without(replace(layout, crosses=crosses), coded, failed)


class Search:
    """Scores fields and crosses on the residuals of a table's first rows."""

    def __init__(self, fields: list[Field], coded: Coded, residuals: Floats, n_jobs: int) -> None:
        self.fields, self.n_rows, self.n_jobs = fields, len(residuals), n_jobs
        levels = np.empty((len(fields), self.n_rows), np.uint16)
        for field, codes, out in zip(fields, coded.codes, levels, strict=True):
            field.levels(LEVELS).astype(np.uint16).take(codes[: self.n_rows], out=out, mode="clip")
        self.residuals = Residuals(levels, residuals, max(self.n_rows.bit_length() - 2, 8))
        self.bar = THRESHOLD * self.residuals.noise()

    def scores(self, crosses: list[Cross]) -> list[tuple[float, float]]:
        """Each one's score, and the standard deviation that chance would give it."""
        step = -(-len(crosses) // self.n_jobs) or 1
        parts = [crosses[start : start + step] for start in range(0, len(crosses), step)]
        found = in_threads(self.residuals.score, parts, step * self.n_rows, self.n_jobs)
        return list(chain.from_iterable(found))

    def margins(self, crosses: list[Cross], caution: float) -> list[float]:
        return [score - caution * deviation for score, deviation in self.scores(crosses)]

    def telling(self, false_share: float) -> tuple[list[int], set[int]]:
        """The fields by how much they tell alone, and those that tell more than chance would.

        By Benjamini and Hochberg's rule, about `false_share` of the latter are noise.
        """
        scores, deviations = np.array(self.scores(list(zip(range(len(self.fields)))))).T
        sigmas = scores / (deviations + 1e-30)
        order = np.argsort(-sigmas, kind="stable")
        chances = np.exp(-1 - sigmas[order])  # about the tail of a chi-square of few degrees
        passed = np.flatnonzero(chances * len(order) <= false_share * np.arange(1, len(order) + 1))
        ranked = np.argsort(CAUTION * deviations - scores, kind="stable")
        return ranked.tolist(), set(order[: passed.max(initial=-1) + 1].tolist())

    def candidates(self, ranked: list[int], silent: set[int]) -> list[int]:
        """The best fields that tell something alone, and those that clearly do in a pair."""
        best = ranked[:CANDIDATES]
        found = dict.fromkeys(field for field in best if field not in silent)
        for field in best:  # what is left of their own effects is no interaction
            self.residuals.absorb((field,), 0.3)
        pairs: list[Cross] = [pair for pair in combinations(best, 2) if silent.intersection(pair)]
        pairs += product(best[:LEADERS], ranked[CANDIDATES:])
        luckiest = (2 * log(len(pairs) + 1)) ** 0.5  # the deviations of the best, by chance
        margins = self.margins(pairs, luckiest + 1)
        for margin, pair in sorted(zip(margins, pairs, strict=True), reverse=True)[:LEADERS]:
            found |= dict.fromkeys(pair if margin > self.bar else ())
        return list(found)

    def run(self, candidates: list[int], limit: int) -> list[Cross]:
        """Take the best cross, absorb some of what it explains, and offer its extensions."""
        fields = self.fields
        chosen: list[Cross] = []
        queue: list[tuple[float, Cross, int]] = []  # with how many were chosen when it was scored
        seen: set[frozenset[int]] = set()

        def enqueue(crosses: list[Cross], bar: float) -> None:
            for cross, score in zip(crosses, self.margins(crosses, CAUTION), strict=True):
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
    moved = list(accumulate((f not in failed for f in range(len(layout.fields))), initial=0))
    return replace(
        layout,
        columns=columns,
        silent=[moved[place] for place in layout.silent if place not in failed],
        one_hots=[range(moved[run.start], moved[run.stop]) for run in layout.one_hots],
        crosses=[tuple(moved[place] for place in cross) for cross in layout.crosses],
    )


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
