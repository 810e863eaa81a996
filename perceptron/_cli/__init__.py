"""The `perceptron` command: a thin layer over the readers and the models."""

import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module

from perceptron._cli.arguments import parse
from perceptron._cli.terminal import complain


class _WithoutPandas:
    """pyarrow imports pandas if it can, which takes longer than most commands do."""

    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("the command line does without pandas", name=name)


def main() -> None:
    """Set the process up, and run the command in `sys.argv`."""
    gc.freeze()  # What is imported stays, so no collection need look at it, nor the one at exit.
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # It was closed before the start.
            setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # as the files are, whatever the locale
    warnings.showwarning = lambda message, *_, **__: complain(f"warning: {message}")
    # Unwind, so that a save in progress removes its draft.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # Its own never gives memory back.
    sys.meta_path.insert(0, _WithoutPandas())
    status = run(sys.argv[1:])
    if status == 128 + signal.SIGINT:  # `sys.exit` would wait for the threads to finish their work.
        os._exit(status)
    sys.exit(status)


def run(argv: Sequence[str]) -> int:
    """Run one command and return its exit status."""
    args = parse(argv)
    try:
        getattr(import_module(f"perceptron._cli.{args.command}"), args.command)(args)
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
