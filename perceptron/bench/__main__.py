"""Times training and one-row calls on generated data, beside the peers that are installed."""

import argparse
import json
import warnings
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from tqdm import tqdm

from perceptron.bench import jobs, report, serving, training, workloads


def measure(quick: bool, full: bool) -> Iterator[list[report.Figure]]:
    """Each workload's figures, as they come."""
    rounds, size = 3 if full else 2, 1 if quick else 20
    for workload in workloads.HEADLINE if full else workloads.QUICK if quick else workloads.USUAL:
        yield training.default_fits(workload, rounds)
    for job, n in (jobs.table, 4000), (jobs.text, 400), (jobs.stream, 3000), (jobs.tagging, 300):
        yield job(size * n, rounds)
    for workload in workloads.TEN_EPOCHS if full else workloads.QUICK[1:]:
        yield training.fits(workload, rounds, floor=full)
    yield training.csr_fit(workloads.Workload(5000 * size, 2**18, 30), rounds)
    for n_features in (2**10,) if quick else (2**10, 2**20):
        yield serving.one_row_calls(n_features, *((500, 200) if quick else (50_000, 2000)))


def one_thread() -> AbstractContextManager[object]:
    """Holds the peers' BLAS and OpenMP to one thread. scikit-learn brings threadpoolctl."""
    if not find_spec("sklearn"):
        return nullcontext()
    import_module("sklearn.linear_model")  # a library is limited only once it is loaded
    return import_module("threadpoolctl").threadpool_limits(1)  # type: ignore[no-any-return]


def main(arguments: list[str] | None = None) -> None:
    """The command."""
    parser = argparse.ArgumentParser("python -m perceptron.bench", description=__doc__)
    size = parser.add_mutually_exclusive_group()
    size.add_argument("--quick", action="store_true", help="small workloads: a few seconds")
    size.add_argument("--full", action="store_true", help="every workload: some minutes")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw the figures, too")
    options = parser.parse_args(arguments)
    if options.plot:
        if not find_spec("matplotlib"):
            parser.error("--plot needs matplotlib: pip install matplotlib")
        if not options.plot.parent.is_dir() or options.plot.suffix not in (".png", ".svg", ".pdf"):
            parser.error("--plot takes a .png, .svg or .pdf file in a folder that exists")

    with one_thread(), warnings.catch_warnings(action="ignore"):  # peers warn of their limits
        groups = measure(options.quick, options.full)
        shown = tqdm(groups, "measuring", unit=" workloads", leave=False, disable=None)
        figures = [figure for group in shown for figure in group]
    if options.json:
        rows = [figure._asdict() for figure in figures]
        print(json.dumps({"machine": report.machine(), "figures": rows}, indent=1))
    else:
        print(report.conclusion(figures), report.table(figures), sep="\n\n")
    if options.plot:
        report.plot(figures, options.plot)


if __name__ == "__main__":
    main()
