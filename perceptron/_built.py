"""Stops an unbuilt checkout at import, with the way out. There is no Python fallback."""

import os
from importlib.machinery import PathFinder

_HERE = os.path.dirname(__file__)

if PathFinder.find_spec("_core", [_HERE]) is None:
    raise ImportError(
        f"the kernels in {_HERE} are not compiled. Build them by running `pip install -e .` in "
        f"{os.path.dirname(_HERE)}. If you have already run `pip install .`, this source folder is "
        "hiding the installed package: start Python in another folder."
    )
