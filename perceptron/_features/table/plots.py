"""Pictures of a scorecard: its importances, a column's curve, and a pair's heat map."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron._features.table.fields import GAP, Bins, Field
from perceptron._features.table.scorecard import Scorecard
from perceptron._features.table.summary import groups

MAX_BARS = 20
BLUE, RED = "#3b75af", "#c4433c"


def new_axes() -> Any:
    try:
        from matplotlib import pyplot
    except ImportError:
        raise ImportError("plot needs matplotlib: pip install 'fast-perceptron[plot]'") from None
    return pyplot.subplots(figsize=(8, 5), layout="constrained")[1]


def find_term(card: Scorecard, term: Any) -> str:
    """The name of the column or pair that a user means, with a pair's columns in either order."""
    drawn = {}
    for name, members in groups(card.layout).items():
        lookup = members[-1] - len(card.layout.slopes)
        parts = card.layout.lookups[lookup] if lookup < len(card.layout.lookups) else []
        if len(parts) <= 2:
            fields = [card.layout.fields[place].name for place, _ in sorted(parts, key=_place)]
            drawn[name] = drawn[" & ".join(reversed(fields)) or name] = name
    wanted = " & ".join(map(str, term)) if isinstance(term, tuple | list) else str(term)
    if wanted not in drawn:
        names = ", ".join(map(repr, dict.fromkeys(drawn.values())))
        raise ValueError(f"{wanted!r} is no column or pair of this model, which has {names:.500}")
    return drawn[wanted]


def _place(part: tuple[int, Any]) -> int:
    return part[0]


def draw_importances(ax: Any, importances: dict[str, float]) -> None:
    names = list(importances)[:MAX_BARS]
    _bars(ax, names, [importances[name] for name in names], BLUE)
    ax.set_xlabel("standard deviation of its contribution to the score")


def draw_term(ax: Any, card: Scorecard, name: str, score: int, sign: int, label: Any) -> None:
    """What one column or pair adds to a score, as `explain` counts it."""
    layout, found = card.layout, groups(card.layout)
    terms, w = found[name], sign * card.linear.weights["w"][:, score]
    caption = _text(f"contribution to the score of {label}")
    ax.set_title(_text(name))
    if terms[-1] >= layout.terms.width:
        text = terms[-1] - layout.terms.width
        own = w[layout.first_words[text] : layout.first_words[text + 1]]
        best = _extremes(own)
        _bars(ax, layout.texts[text][1].counters.vocabulary.names(best), own[best])
        ax.set_xlabel(_text(f"weight in the score of {label}"))
        return
    lookups = [layout.lookups[t - len(layout.slopes)] for t in terms if t >= len(layout.slopes)]
    parts = sorted(lookups[0], key=_place)
    # Of a number that is also a category, only the curve is drawn: no value is taken as known.
    codes = [field.size - 1 for field in layout.fields]
    mean = sign * card.means[list(found).index(name), score]

    def added(*chosen: int) -> float:
        for (place, _), code in zip(parts, chosen, strict=True):
            codes[place] = code
        cells, values = layout.terms.expand_one(codes)
        return float(w[cells[terms]] @ values[terms] - mean)

    fields = [layout.fields[place] for place, _ in parts]
    steps = [_steps(card, place, levels) for place, levels in parts]
    names = [[f.value(*step) for step in own] for f, own in zip(fields, steps, strict=True)]
    middles = [[(first + last) // 2 for first, last in own] for own in steps]
    if len(parts) == 2:
        rows, columns = (np.arange(min(len(own), 100)) for own in middles)
        grid = np.array([[added(middles[0][r], middles[1][c]) for c in columns] for r in rows])
        _heat_map(ax, grid, fields, names, caption)
        return
    heights = np.array([added(code) for code in middles[0]])
    if isinstance(fields[0], Bins) and len(heights) > 4:
        _curve(ax, names[0], heights, caption)
    else:
        best = _extremes(heights)
        _bars(ax, [names[0][place] for place in best], heights[best])
        ax.set_xlabel(caption)


def _steps(card: Scorecard, place: int, levels: NDArray[Any]) -> list[tuple[int, int]]:
    """The first and last code of each of a field's levels that training saw. A gap comes last."""
    layout, field = card.layout, card.layout.fields[place]
    firsts = (np.flatnonzero(np.diff(levels)) + 1).tolist()
    steps = list(zip(firsts, [first - 1 for first in firsts[1:]] + [field.size - 1], strict=True))
    steps = steps if isinstance(field, Bins) else steps[:-1]
    cells, _ = layout.terms.expand_one([0] * len(layout.fields))
    terms = groups(layout).get(field.name, [])
    own = cells[[term for term in terms if len(layout.slopes) <= term < len(cells)]]
    return [*steps, (0, 0)] if not len(own) or card.linear.weights["w"][own].any() else steps


def _extremes(values: NDArray[Any]) -> NDArray[Any]:
    """The places of those furthest from 0, from the highest to the lowest."""
    best = np.argsort(-np.abs(values), kind="stable")[:MAX_BARS]
    return best[np.argsort(-values[best], kind="stable")]


def _bars(ax: Any, names: list[str], lengths: Any, colour: str | None = None) -> None:
    colours = colour or [RED if length > 0 else BLUE for length in lengths]
    ax.barh(range(len(names)), lengths, color=colours)
    ax.set_yticks(range(len(names)), map(_text, names))
    ax.invert_yaxis()
    ax.spines[["top", "right"]].set_visible(False)


def _curve(ax: Any, names: list[str], heights: NDArray[Any], caption: str) -> None:
    ax.axhline(0, color="0.8", linewidth=1)
    n_ranges = len(names) - (names[-1] == GAP)
    ax.plot(heights[:n_ranges], color=BLUE, marker="o", markersize=4)
    ax.plot(range(n_ranges, len(names)), heights[n_ranges:], color="0.5", marker="o", markersize=4)
    ticks = range(len(names) - 1, -1, -1 - len(names) // MAX_BARS)
    _slanted_ticks(ax, ticks, [names[tick] for tick in ticks])
    ax.set_ylabel(caption)
    ax.spines[["top", "right"]].set_visible(False)


def _heat_map(
    ax: Any, grid: NDArray[Any], fields: list[Field], names: list[list[str]], caption: str
) -> None:
    rows, columns = (
        np.sort(np.argsort(-grid.std(axis=1 - axis), kind="stable")[:MAX_BARS]) for axis in (0, 1)
    )
    limit = np.abs(grid).max() or 1.0
    image = ax.imshow(
        grid[np.ix_(rows, columns)],
        "RdBu_r",
        vmin=-limit,
        vmax=limit,
        aspect="auto",
        origin="lower",
    )
    ax.set_yticks(range(len(rows)), [_text(names[0][row]) for row in rows])
    _slanted_ticks(ax, range(len(columns)), [names[1][column] for column in columns])
    ax.set(ylabel=_text(fields[0].name), xlabel=_text(fields[1].name))
    ax.figure.colorbar(image, ax=ax, label=caption)


def _slanted_ticks(ax: Any, ticks: range, names: list[str]) -> None:
    ax.set_xticks(ticks, map(_text, names), rotation=45, ha="right", rotation_mode="anchor")


def _text(text: str) -> str:
    """Users' text, cut to fit, and not taken for a formula."""
    text = text if len(text) <= 70 else text[:69] + "…"
    return "".join(c if c.isprintable() else " " for c in text).replace("$", r"\$")
