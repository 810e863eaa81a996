"""Runs the examples in the README, the docs and the docstrings."""

import doctest
import pkgutil
import re
import textwrap
from importlib import import_module
from pathlib import Path

import pytest

import perceptron

ROOT = Path(__file__).parents[1]
FENCE = re.compile(r"^ *```(?:python|pycon)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
OPTIONS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page):
    """Each Python block, with the number of lines above it."""
    text = page.read_text(encoding="utf-8")
    return [
        (text.count("\n", 0, found.start(1)), textwrap.dedent(found[1]))
        for found in FENCE.finditer(text)
    ]


def run_doctest(example):
    report = []
    runner = doctest.DocTestRunner(optionflags=OPTIONS, verbose=False)
    result = runner.run(example, out=report.append, clear_globs=False)
    assert not result.failed, "".join(report)


def run_page(page):
    names = {"__name__": "__main__"}
    for line, code in blocks(page):
        if re.search("^>>>", code, re.MULTILINE):
            example = doctest.DocTestParser().get_doctest(code, names, page.name, str(page), line)
            run_doctest(example)
            names = example.globs
        else:
            exec(compile("\n" * line + code, page, "exec"), names)


PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))] if blocks(page)]
DOCSTRINGS = [
    example
    for module in pkgutil.walk_packages(perceptron.__path__, "perceptron.")
    # The first would run a command, and the second may hold instructions that this CPU lacks.
    if not re.search(r"\.(__main__|avx\d+)$", module.name)
    for example in doctest.DocTestFinder().find(import_module(module.name))
    if example.examples
]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_runs_from_top_to_bottom(page):
    run_page(page)


@pytest.mark.parametrize("example", DOCSTRINGS, ids=lambda example: example.name)
def test_a_docstring_shows_what_happens(example):
    run_doctest(example)


def test_the_reference_has_every_public_name():
    pages = "".join(page.read_text(encoding="utf-8") for page in ROOT.glob("docs/reference/*.md"))
    listed = {path.rpartition(".")[2] for path in re.findall(r"^::: (\S+)", pages, re.MULTILINE)}
    assert set(perceptron.__all__) <= listed


def test_a_wrong_output_fails_its_page_and_names_the_line(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("```python\nx = 1\n```\n```python\n>>> x + 1\n3\n```\n")
    with pytest.raises(AssertionError, match=r"(?s)line 5.*Got:\s+2"):
        run_page(page)
