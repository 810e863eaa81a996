"""The `perceptron` command: a thin layer over the readers and the models."""

import io
import signal
import sys
import warnings
from collections.abc import Sequence

from perceptron._cli.arguments import parse
from perceptron._cli.terminal import complain


def main() -> None:
    """Set the process up, and run the command in `sys.argv`."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # as the files are, whatever the locale
    warnings.showwarning = lambda message, *_, **__: complain(f"warning: {message}")
    # Unwind, so that a save in progress removes its draft.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    sys.exit(run(sys.argv[1:]))


def run(argv: Sequence[str]) -> int:
    """Run one command and return its exit status."""
    args = parse(argv)
    try:
        args.command(args)
    except KeyboardInterrupt:
        complain("interrupted")
        return 128 + signal.SIGINT
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except ValueError as error:
        complain(str(error))
    except MemoryError as error:
        complain(f"out of memory. {error}")
    else:
        return 0
    return 1
