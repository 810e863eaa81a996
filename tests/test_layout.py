"""The folders show the design: each imports only from those before it."""

import re
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "perceptron"
LAYERS = ["_common", "_kernels", "_data", "_model", "_training", "_features", "_api"]
LAYERS += ["public", "_io", "_cli", "bench"]
ENTRY_POINTS = {"__init__.py", "__main__.py"}
SOURCES = [
    path.relative_to(PACKAGE)
    for path in sorted(PACKAGE.rglob("*"))
    if path.suffix in (".py", ".pyi", ".pyx", ".pxd", ".pxi", ".h", ".typed")
]
IMPORT = re.compile(
    r"^ *(?:from perceptron\.(\w+)\S* c?import"
    r"|c?import perceptron\.(\w+)|from (perceptron) import)",
    re.MULTILINE,
)


def layer(name):
    name = "_kernels" if name.startswith("_core") else name
    return LAYERS.index(name if name in LAYERS else "public")


def imported(text):
    return {"".join(found) for found in IMPORT.findall(text)}


@pytest.mark.parametrize("path", [p for p in SOURCES if str(p) not in ENTRY_POINTS], ids=str)
def test_a_module_imports_from_no_later_layer(path):
    text = (PACKAGE / path).read_text(encoding="utf-8")
    assert [name for name in imported(text) if layer(name) > layer(path.parts[0])] == []
    assert not re.search(r"^ *from \.", text, re.MULTILINE)


def test_every_kind_of_import_is_seen():
    text = "from perceptron._io.a cimport b\n  import perceptron.dask\nfrom perceptron import c"
    assert imported(text) == {"_io", "dask", "perceptron"}


def test_few_files_lie_at_the_top():
    assert len([path for path in SOURCES if len(path.parts) == 1]) <= 18
