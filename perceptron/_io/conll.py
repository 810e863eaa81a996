"""Tagged sentences: CoNLL-U, and CoNLL's columns with one token a line."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial

from perceptron._io.labels import spelled_lists
from perceptron._io.options import Layout
from perceptron._io.reader import Batch, Reader, Request
from perceptron._io.source import Source, shown

CONLLU_NAMES = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
CONLLU_LINE = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]*){9}")
COMMENT = re.compile(r"# ?\w[\w .]* = [^\t]*")  # A token may start with # too.
DOCUMENT_START = "-DOCSTART-"
EVEN_SHARE = 0.95  # Of the lines, how many must have the same number of columns.
LONGEST_MEAN = 100  # Tokens a sentence. Fewer empty lines than that are a table's.


def _cells(line: str) -> list[str]:
    if "\t" in line:
        return [cell.strip(" ") for cell in line.rstrip(" \t").split("\t")]
    return [cell for cell in line.split(" ") if cell]


def is_conllu(lines: list[str]) -> bool:
    rows = [line for line in lines if line.strip() and not line.startswith("#")]
    is_marked = len(rows) < len(lines) or any("\t_\t" in row for row in rows)
    starts = [row.startswith(("1\t", "1-", "0.")) for row in rows]
    # A table of ten columns may number its rows too, but it has no cells of "_".
    is_marked = is_marked and (sum(starts) > 1 or any("\t_" in row for row in rows))
    return is_marked and starts[0] and bool(CONLLU_LINE.fullmatch(rows[0]))


def is_conll(lines: list[str], expected: bool) -> bool:
    """Tell even columns of words, with empty lines between sentences, from a table or text."""
    if not expected and all(map(str.strip, lines)):
        return False
    filled = [line for line in lines if line.strip() and not COMMENT.fullmatch(line)]
    if any(line.startswith(DOCUMENT_START) for line in filled[:1]):
        return True
    widths = Counter(len(line.split()) for line in filled)
    ((width, count),) = widths.most_common(1) or [(0, -1)]
    if count < EVEN_SHARE * len(filled):
        return False
    n_sentences = len(re.findall(r"\S\s*\n[ \t]*\n", "\n".join([*lines, "", ""])))
    if expected:
        return n_sentences > 1 or all("\t" in line for line in filled)
    rows = [line.split() for line in filled]
    columns = list(zip(*(row for row in rows if len(row) == width), strict=True))
    wordy = [
        2 * sum(any(map(str.isalpha, cell)) for cell in c[:500]) > len(c[:500]) for c in columns
    ]
    ends_with_break = not lines[-1].strip()
    return (
        width > 1
        and n_sentences + ends_with_break > 2
        and 1.5 * n_sentences < len(filled) < LONGEST_MEAN * n_sentences
        and 2 * sum(len(_cells(line)) == width for line in filled) > len(filled)
        and all(wordy[_is_numbered(rows) :])
        and 2 * sum(bool(re.search(r"\w[,;]\w", line)) for line in filled) < len(filled)
    )


def _is_numbered(rows: list[list[str]]) -> bool:
    """Whether the first column counts the tokens."""
    return len(rows[0]) > 1 and rows[0][0] in "01" and all(row[0].isdigit() for row in rows)


class Conll(Reader):
    takes = "tokens"

    def __init__(self, source: Source, request: Request, conllu: bool) -> None:
        super().__init__(source, request)
        self.conllu, self.width = conllu, 0
        rows = [cells for _, cells in self._rows(1, source.sample()) if cells] or [[""]]
        self.width = len(CONLLU_NAMES) if conllu else Counter(map(len, rows)).most_common(1)[0][0]
        self.token = int(conllu or (self.width > 2 and _is_numbered(rows)))
        self.tag = self._find_tag()
        names = CONLLU_NAMES if conllu else [""] * self.width
        self.layout = Layout("conllu" if conllu else "conll", names, self.tag, [self.token])

    def _find_tag(self) -> int:
        name, saved = self.options.label, self.model and self.model.layout
        if name is None:
            same_columns = saved and len(saved.names) == self.width and saved.label is not None
            default = CONLLU_NAMES.index("upos") if self.conllu else self.width - 1
            tag = saved.label if saved and same_columns else default
        else:
            numbers = {str(place + 1): place for place in range(self.width)}
            names = {name: place for place, name in enumerate(CONLLU_NAMES) if self.conllu}
            tag = {**numbers, **names}.get(name.lower())
        if tag is None or (tag <= self.token and self.need_labels):
            choices = f"a number from {self.token + 2} to {self.width}"
            choices += f", or one of {', '.join(CONLLU_NAMES[2:])}" if self.conllu else ""
            fault = f"there is no tag column {shown(name or '')}; pass --label with {choices}"
            raise self.source.error(fault if self.width > 1 else "the tokens have no tags")
        return tag

    def describe(self) -> list[str]:
        name = self.layout.names[self.tag]
        return [
            "format: " + ("CoNLL-U" if self.conllu else "CoNLL columns"),
            f"tokens: column {self.token + 1}",
            f"label: column {self.tag + 1}" + f" ({name})" * bool(name),
        ]

    def _rows(self, first: int, block: bytes) -> Iterator[tuple[int, list[str]]]:
        """Yield the line and cells of each token, and no cells at the end of a sentence."""
        for number, line in enumerate(block.decode().split("\n")[:-1], first):
            if not line.strip(" \t") or line.startswith(DOCUMENT_START):
                yield number, []
            elif line[0] != "#" or not (self.conllu or COMMENT.fullmatch(line)):
                cells = _cells(line)
                # A range of words and an empty node have ids such as 3-4 and 8.1.
                is_word = not (self.conllu and re.fullmatch(r"\d+[-.]\d+", cells[0]))
                is_comment = line.startswith("# ") and self.width not in (0, len(cells))
                if is_word and not is_comment:
                    yield number, cells

    def batches(self) -> Iterator[Batch]:
        sentence: list[list[str]] = []
        start = 0
        for first, block in self.source.blocks():
            sentences, starts = [], []
            for number, cells in self._rows(first, block):
                if cells:
                    start = start if sentence else number
                    sentence.append(self._checked(cells, number))
                elif sentence:
                    sentences.append(sentence)
                    starts.append(start)
                    sentence = []
            yield self._batch(sentences, starts)
        if sentence:
            yield self._batch([sentence], [start])

    def _checked(self, cells: list[str], line: int) -> list[str]:
        if len(cells) != self.width and (self.need_labels or len(cells) <= self.token):
            fault = f"the line has {len(cells)} column(s), but the others have {self.width}"
            raise self.source.error(f"{fault}; part them with tabs if a token holds a space", line)
        if self.need_labels and not cells[self.tag]:
            raise self.source.error(f"the tag in column {self.tag + 1} is missing", line)
        return cells

    def _batch(self, sentences: list[list[list[str]]], starts: list[int]) -> Batch:
        tokens = [[cells[self.token] for cells in sentence] for sentence in sentences]
        tags = None
        if self.need_labels:
            tags = spelled_lists([[cells[self.tag] for cells in rows] for rows in sentences])
        return Batch(len(tokens), tokens, tags, lambda: starts)


class Sentences(Reader):
    """Sentences to tag, one a line, with spaces between the tokens."""

    takes = "tokens"
    layout = Layout("lines")

    def describe(self) -> list[str]:
        return ["format: plain lines"]

    def batches(self) -> Iterator[Batch]:
        if self.need_labels:
            raise self.source.error("plain lines have no tags; give CoNLL columns or CoNLL-U")
        for first, block in self.source.blocks():
            rows = [line.split() for line in block.decode().split("\n")[:-1]]
            yield Batch(len(rows), rows, None, partial(range, first, first + len(rows)))
