"""Times training and one-row calls on generated data, beside the peers that are installed."""

import argparse
import json
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path

from perceptron.bench import report, serving, training, workloads


def measure(quick: bool, full: bool) -> Iterator[list[report.Figure]]:
    """Each workload's figures, as they come."""
    chosen = workloads.FULL if full else workloads.QUICK if quick else workloads.USUAL
    rounds = 3 if full else 2
    for workload in chosen:
        yield training.fits(workload, rounds, floor=full)
    yield training.csr_fit(workloads.Workload(10_000 if quick else 100_000, 2**18, 30), rounds)
    for n_features in (2**10,) if quick else (2**10, 2**20):
        yield serving.one_row_calls(n_features, *((500, 200) if quick else (50_000, 2000)))


def main(arguments: list[str] | None = None) -> None:
    """The command."""
    parser = argparse.ArgumentParser("python -m perceptron.bench", description=__doc__)
    size = parser.add_mutually_exclusive_group()
    size.add_argument("--quick", action="store_true", help="small workloads: a few seconds")
    size.add_argument("--full", action="store_true", help="twelve workloads, each with its floor")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the figures, too")
    options = parser.parse_args(arguments)
    if options.full and not find_spec("threadpoolctl"):
        parser.error("--full needs threadpoolctl: pip install threadpoolctl")
    if options.plot:
        if not find_spec("matplotlib"):
            parser.error("--plot needs matplotlib: pip install matplotlib")
        if not options.plot.parent.is_dir() or options.plot.suffix not in (".png", ".svg", ".pdf"):
            parser.error("--plot takes a .png, .svg or .pdf file in a folder that exists")

    figures = []
    if not options.json:
        print(report.heading(), flush=True)
    for group in measure(options.quick, options.full):
        figures += group
        if not options.json:
            print(report.table(group), flush=True)
    if options.json:
        rows = [figure._asdict() for figure in figures]
        print(json.dumps({"machine": report.machine(), "figures": rows}, indent=1))
    if options.plot:
        report.plot(figures, options.plot)


if __name__ == "__main__":
    main()
