"""The figures, and their table and chart."""

import os
import platform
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
    return {
        "cpu": names[0] if names else platform.processor() or platform.machine(),
        "kernels": builds.active(),
        "perceptron": perceptron.__version__,
        "python": platform.python_version(),
        **{name: version(name) for module, name in packages.items() if find_spec(module)},
    }


def heading() -> str:
    """The machine, and the table's column names."""
    about = ", ".join(f"{name} {value}" for name, value in machine().items())
    names = _line("  task", "learner", "time", "rows/s", "x ours", "accuracy")
    return f"{about}\nWhole calls on one thread; a fit is ten epochs.\n\n{names}"


def table(figures: list[Figure]) -> str:
    """The rows for one workload."""
    lines = [figures[0].workload]
    for task, group in groupby(figures, lambda figure: figure.task):
        for at, figure in enumerate(group):
            lines.append(
                _line(
                    "" if at else f"  {task}",
                    figure.learner,
                    duration(figure.seconds),
                    f"{figure.rows_per_second:,.0f}",
                    f"{figure.ratio:.1f}" if at else "",
                    "" if figure.accuracy is None else f"{figure.accuracy:.1%}",
                )
            )
    return "\n".join(lines)


def duration(seconds: float) -> str:
    """Three digits and a unit."""
    for unit, size in (("us", 1e-6), ("ms", 1e-3)):
        if seconds < 999.5 * size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds:.3g} s"


def plot(figures: list[Figure], path: str | os.PathLike[str]) -> None:
    """Bars for how many times as fast as scikit-learn each fit is, or as NumPy without it."""
    from matplotlib.figure import Figure as Canvas

    peer = "scikit-learn" if any(f.learner == "scikit-learn" for f in figures) else "NumPy loop"
    shown = [f for f in figures if f.learner == peer and f.task.startswith("fit")]
    workloads = list(dict.fromkeys(figure.workload for figure in shown))
    canvas = Canvas(figsize=(8, 1.4 + 0.45 * len(workloads)), layout="constrained")
    axes = canvas.subplots()
    for place, task in enumerate(dict.fromkeys(figure.task for figure in shown)):
        group = [figure for figure in shown if figure.task == task]
        heights = [workloads.index(figure.workload) + 0.4 * place - 0.2 for figure in group]
        bars = axes.barh(heights, [figure.ratio for figure in group], 0.38, label=task)
        axes.bar_label(bars, fmt="%.1fx", padding=3, fontsize=8)
    axes.axvline(1, color="grey", linewidth=1)
    axes.set_yticks(range(len(workloads)), workloads)
    axes.invert_yaxis()
    axes.margins(x=0.08, y=0.02)
    axes.set_xlabel(f"times as fast as {peer}: ten epochs, one thread")
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    canvas.savefig(path, dpi=110)


def _line(task: str, learner: str, time: str, rate: str, ratio: str, accuracy: str) -> str:
    return f"{task:<31}{learner:<19}{time:>9}{rate:>14}{ratio:>8}{accuracy:>10}".rstrip()
