"""The figures, and their table and chart."""

import os
import platform
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import perceptron
from perceptron._kernels import builds


class Figure(NamedTuple):
    """One learner on one task. `ratio` is its time over ours, so above 1 we are faster."""

    workload: str
    task: str
    learner: str
    seconds: float
    rows_per_second: float
    ratio: float
    accuracy: float | None


def machine() -> dict[str, str]:
    """What the figures were measured on."""
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    names = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    packages = {"numpy": "numpy", "scipy": "scipy", "sklearn": "scikit-learn", "river": "river"}
    packages |= {"lightgbm": "lightgbm", "pycrfsuite": "python-crfsuite"}
    return {
        "cpu": names[0] if names else platform.processor() or platform.machine(),
        "kernels": builds.active(),
        "perceptron": perceptron.__version__,
        "python": platform.python_version(),
        **{name: version(name) for module, name in packages.items() if find_spec(module)},
    }


def figures_of(
    workload: object,
    task: str,
    n_rows: int,
    seconds: Mapping[str, float],
    accuracy: Mapping[str, float],
) -> list[Figure]:
    """One for each learner. Ours, "perceptron", comes first."""
    ours = seconds["perceptron"]
    return [
        Figure(str(workload), task, name, time, n_rows / time, time / ours, accuracy.get(name))
        for name, time in seconds.items()
    ]


def contests(figures: list[Figure]) -> Iterator[tuple[list[Figure], Figure | None]]:
    """Each task's figures, with the rival: the fastest peer that is as accurate, or else the best.

    "As accurate" allows half a point. A NumPy loop is the rival only where no peer is installed.
    """
    for _, grouped in groupby(figures, lambda figure: (figure.workload, figure.task)):
        ours, *others = group = list(grouped)
        peers = [figure for figure in others if figure.learner not in ("floor", "NumPy loop")]
        peers = peers or [figure for figure in others if figure.learner != "floor"]
        best = max((peer.accuracy or 0 for peer in peers), default=0)
        needed = min((ours.accuracy or 0) - 0.005, best)
        peers = [peer for peer in peers if (peer.accuracy or 0) >= needed]
        yield group, min(peers, key=lambda peer: peer.seconds, default=None)


def conclusion(figures: list[Figure]) -> str:
    """A line for each kind of task."""
    found: dict[str, list[tuple[Figure, Figure]]] = {}
    for (ours, *_), rival in contests(figures):
        if rival is not None:
            task = "one-row calls" if ours.workload.startswith("one row") else ours.task
            found.setdefault(task, []).append((ours, rival))
    lines = []
    for task, pairs in found.items():
        speed = _span([rival.ratio for _, rival in pairs], ".1f")
        rivals = " or ".join(dict.fromkeys(rival.learner for _, rival in pairs))
        leads = [100 * (a.accuracy - b.accuracy) for a, b in pairs if a.accuracy and b.accuracy]
        accuracy = f"; accuracy {_span(leads, '+.1f')} points" if leads else ""
        lines.append(f"{task}: {speed} times as fast as {rivals}{accuracy}.")
    if not find_spec("sklearn"):
        lines.append("Install the [bench] extra to compare with scikit-learn and the other peers.")
    return "\n".join(lines)


def table(figures: list[Figure]) -> str:
    """The machine, and every figure."""
    lines = [", ".join(f"{name} {value}" for name, value in machine().items())]
    lines += ["Whole calls on one thread. We are compared with the peer marked *.", ""]
    lines.append(_line("  task", "learner", "time", "rows/s", "accuracy", ""))
    workload = None
    for group, rival in contests(figures):
        if workload != group[0].workload:
            lines.append(workload := group[0].workload)
        for at, figure in enumerate(group):
            accuracy = "" if figure.accuracy is None else f"{figure.accuracy:.1%}"
            verdict = "*" if figure is rival else "" if at or not rival else _verdict(rival.ratio)
            task, rate = "" if at else f"  {figure.task}", f"{figure.rows_per_second:,.0f}"
            lines.append(
                _line(task, figure.learner, duration(figure.seconds), rate, accuracy, verdict)
            )
    return "\n".join(lines)


def duration(seconds: float) -> str:
    """Three digits and a unit."""
    for unit, size in (("us", 1e-6), ("ms", 1e-3)):
        if seconds < 999.5 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds:.3g} s"


def plot(figures: list[Figure], path: str | os.PathLike[str]) -> None:
    """Bars for how many times as fast as its rival each fit with the defaults is."""
    from matplotlib.figure import Figure as Canvas

    shown = [
        rival
        for (ours, *_), rival in contests(figures)
        if rival and (ours.task.endswith(".fit") and ours.task != "CsrPerceptron.fit")
    ]
    canvas = Canvas(figsize=(8, 1.2 + 0.36 * len(shown)), layout="constrained")
    axes = canvas.subplots()
    bars = axes.barh([rival.workload for rival in shown], [rival.ratio for rival in shown], 0.7)
    labels = [f"{rival.ratio:.1f}x {rival.learner}" for rival in shown]
    axes.bar_label(bars, labels, padding=4, fontsize=9)
    axes.axvline(1, color="grey", linewidth=1)
    axes.invert_yaxis()
    axes.margins(x=0.4, y=0.02)
    axes.set_xlabel("times as fast as the fastest peer that is as accurate: defaults, one thread")
    axes.spines[["top", "right"]].set_visible(False)
    canvas.savefig(path, dpi=110)


def _span(numbers: list[float], form: str) -> str:
    return " to ".join(dict.fromkeys(format(each, form) for each in (min(numbers), max(numbers))))


def _verdict(ratio: float) -> str:
    return f"{ratio:.1f}x faster" if ratio >= 1 else f"{1 / ratio:.1f}x slower"


def _line(task: str, learner: str, time: str, rate: str, accuracy: str, verdict: str) -> str:
    return f"{task:<31}{learner:<20}{time:>9}{rate:>14}{accuracy:>10}  {verdict}".rstrip()
