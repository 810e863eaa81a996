"""Tagged sentences: CoNLL-U, and CoNLL's columns with one token a line."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from itertools import groupby

from perceptron._io.header import LABEL_NAMES
from perceptron._io.labels import spelled_lists
from perceptron._io.options import Layout, Trained
from perceptron._io.reader import Batch, Reader, Request
from perceptron._io.source import Source, shown

CONLLU_NAMES = ["id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc"]
CONLLU_LINE = re.compile(r"\d+(?:[-.]\d+)?(?:\t[^\t]*){9}")
COMMENT = re.compile(r"# ?\w[\w .]* = [^\t]*")  # A token may start with # too.
DOCUMENT_START = "-DOCSTART-"
ENTITY_TAG = re.compile(r"[BIESMLU]-\S+")
WORD = r"\S*[^\W\d]\S*"  # It has a letter, or is the "_" of an empty cell.
TOKEN_NAMES = {"token", "tokens", "word", "words", "form", "text"}
TAG_NAMES = {*LABEL_NAMES, "tag", "tags", "pos", "upos", "ner", "ner_tag", "ner_tags", "entity"}
EVEN_SHARE = 0.95  # Of the lines, how many must have the same number of columns.
SHORTEST_MEAN, LONGEST_MEAN = 1.5, 100  # Tokens a sentence, where only the empty lines tell.

Row = tuple[int, list[str]]  # A line's number and its cells.


def _cells(line: str) -> list[str]:
    if "\t" in line:
        return [cell.strip(" ") for cell in line.rstrip(" \t").split("\t")]
    return [cell for cell in line.split(" ") if cell]


def _columns(rows: list[list[str]]) -> list[Sequence[str]]:
    """The columns of the rows that have the usual width. A row that may be a comment has no say."""
    rows = [row for row in rows if not row[0].startswith("#")] or rows
    ((width, _),) = Counter(map(len, rows)).most_common(1) or [(0, 0)]
    return list(zip(*(row for row in rows if len(row) == width), strict=True))


def _counts_tokens(column: Sequence[str]) -> bool:
    return column[0] in ("0", "1") and all(map(str.isdigit, column))


def _has_entities(column: Sequence[str]) -> bool:
    """Whether it holds tags such as B-PER and O, but for a header or a stray."""
    tags = [cell for cell in column if cell == "O" or ENTITY_TAG.fullmatch(cell)]
    return len(tags) >= EVEN_SHARE * (len(column) - 1) and len(set(tags)) > 1


def _has_classes(column: Sequence[str], classes: Collection[str]) -> bool:
    distinct = set(column)
    return 2 * sum(cell in classes for cell in distinct) > len(distinct)


def is_conllu(lines: list[str]) -> bool:
    rows = [line for line in lines if line.strip() and not line.startswith("#")]
    is_marked = len(rows) < len(lines) or any("\t_\t" in row for row in rows)
    starts = [row.startswith(("1\t", "1-", "0.")) for row in rows]
    # A table of ten columns may number its rows too, but it has no cells of "_".
    is_marked = is_marked and (sum(starts) > 1 or any("\t_" in row for row in rows))
    return is_marked and starts[0] and bool(CONLLU_LINE.fullmatch(rows[0]))


class Sample:
    """Tells even columns, with empty lines between sentences, from a table or from texts."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = [line for line in lines if line.strip() and not line.startswith("#")]
        self.n_sentences = sum(filled for filled, _ in groupby(lines, lambda x: bool(x.strip())))
        self.ends_with_break = not lines[-1].strip()
        self.has_documents = any(line.startswith(DOCUMENT_START) for line in self.lines[:1])
        self.columns = _columns(list(map(_cells, self.lines)))
        if self.columns and len(self.columns[0]) < EVEN_SHARE * len(self.lines):
            self.columns = []

    def is_tagged(self, has_header: bool) -> bool:
        """Whether a file to train on is CoNLL. A header speaks for a table."""
        if self.has_documents or len(self.columns) < 2:
            return self.has_documents
        is_numbered = len(self.columns) > 2 and _counts_tokens(self.columns[0])
        token, *middle, tag = self.columns[is_numbered:]
        if any(map(_has_entities, self.columns)):
            return not _mostly(".* .*", token)
        return (
            not has_header
            and self.n_sentences + self.ends_with_break > 2
            and SHORTEST_MEAN < len(self.lines) / self.n_sentences < LONGEST_MEAN
            and all(_mostly(WORD, column) for column in (token, *middle))
            and _mostly(rf"{WORD}|\d\d?", tag)
            and not _mostly(r".*\w[,;]\w.*", self.lines)
        )

    def is_columns(self, model: Trained) -> bool:
        """Whether a file to tag has a token on each line, and not a sentence."""
        if self.has_documents or len(self.lines) < 2 or not self.columns:
            return self.has_documents
        tags = self.columns[model.layout.label != 0 :]
        return (
            len(self.columns) == 1
            or 1 < self.n_sentences < len(self.lines) / SHORTEST_MEAN
            or all("\t" in line for line in self.lines)
            or any(_has_classes(column, model.classes) for column in tags)
        )


def _mostly(pattern: str, cells: Sequence[str]) -> bool:
    return 2 * sum(bool(re.fullmatch(pattern, cell[:100])) for cell in cells) > len(cells)


class Conll(Reader):
    """A batch's `lines` are those of its tokens."""

    takes = "tokens"

    def __init__(self, source: Source, request: Request, conllu: bool) -> None:
        super().__init__(source, request)
        self.conllu, self.width, self.numbered = conllu, 0, conllu
        rows = [row for row in self._rows(1, source.sample()) if row[1]]
        names = CONLLU_NAMES if conllu else self._read_header(rows)
        columns = _columns([cells for _, cells in rows])
        self.width = len(CONLLU_NAMES) if conllu else len(columns) or 1
        names = (names + [""] * self.width)[: self.width]
        if not conllu and self.width > 1 and _counts_tokens(columns[0]):
            classes = self.model.classes if self.model else ()
            has_tags = self.need_labels or _has_classes(columns[1], classes)
            self.numbered = self.width > 2 or not has_tags
        self.tag = self._find_tag(names, columns)
        self.token = int(self.numbered or self.tag == 0 < self.width - 1)
        self.layout = Layout("conllu" if conllu else "conll", names, self.tag, [self.token])

    def _read_header(self, rows: list[Row]) -> list[str]:
        """Take the columns' names off the top of `rows` and of the file, if they are there."""
        if not rows:
            return []
        line, cells = rows[0]
        names, has_header = {cell.lower() for cell in cells}, self.options.dialect.header
        if not (names & TOKEN_NAMES and names & TAG_NAMES if has_header is None else has_header):
            return []
        del rows[0]
        self.source.skip_to(line + 1)
        return cells

    def _find_tag(self, names: list[str], columns: list[Sequence[str]]) -> int:
        places = range(2 * self.numbered, self.width)
        if self.need_labels and (self.width < 2 or not places):
            raise self.source.error("the tokens have no tags")
        if (name := self.options.label) is not None:
            for place in places:
                if name.lower() in (str(place + 1), names[place].lower()):
                    return place
            choices = f"a number from {places.start + 1} to {self.width}"
            choices += f", or one of {', '.join(names[places.start :])}" * any(names)
            fault = f"there is no tag column {shown(name)}; pass --label with {choices}"
            raise self.source.error(fault)

        usual = CONLLU_NAMES.index("upos") if self.conllu else self.width - 1
        saved = self.model.layout if self.model else Layout()
        if len(saved.names) == self.width and saved.label is not None and saved.label in places:
            usual = saved.label
        if len(columns) != self.width or not places:
            return usual
        if self.model and self.need_labels:
            classes = self.model.classes
            return next((i for i in (usual, *places) if _has_classes(columns[i], classes)), usual)
        if _has_entities(columns[-1]) and usual == 0:
            return self.width - 1
        return 0 if _has_entities(columns[0]) and not _has_entities(columns[usual]) else usual

    def describe(self) -> list[str]:
        name = self.layout.names[self.tag]
        return [
            "format: " + ("CoNLL-U" if self.conllu else "CoNLL columns"),
            f"tokens: column {self.token + 1}",
            f"label: column {self.tag + 1}" + f" ({name})" * bool(name),
        ]

    def _rows(self, first: int, block: bytes) -> Iterator[Row]:
        """Yield each token's row, and one with no cells at the end of a sentence."""
        for number, line in enumerate(block.decode().split("\n")[:-1], first):
            if not line.strip(" \t") or line.startswith(DOCUMENT_START):
                yield number, []
            elif line[0] != "#" or not (self.numbered or COMMENT.fullmatch(line)):
                cells = _cells(line)
                # A range of words and an empty node have ids such as 3-4 and 8.1.
                is_word = not (self.conllu and re.fullmatch(r"\d+[-.]\d+", cells[0]))
                is_comment = line.startswith("# ") and self.width not in (0, len(cells))
                if is_word and not is_comment:
                    yield number, [line.strip(" \t")] if self.width == 1 else cells

    def batches(self) -> Iterator[Batch]:
        sentence: list[Row] = []
        for first, block in self.source.blocks():
            sentences = []
            for row in self._rows(first, block):
                if row[1]:
                    self._check(*row)
                    sentence.append(row)
                elif sentence:
                    sentences.append(sentence)
                    sentence = []
            yield self._batch(sentences)
        if sentence:
            yield self._batch([sentence])

    def _check(self, line: int, cells: list[str]) -> None:
        if len(cells) != self.width and (self.need_labels or len(cells) <= self.token):
            fault = f"the line has {len(cells)} column(s), but the others have {self.width}"
            raise self.source.error(f"{fault}; part them with tabs if a token holds a space", line)
        if self.need_labels and not cells[self.tag]:
            raise self.source.error(f"the tag in column {self.tag + 1} is missing", line)

    def _batch(self, sentences: list[list[Row]]) -> Batch:
        tokens = [[cells[self.token] for _, cells in rows] for rows in sentences]
        tags = None
        if self.need_labels:
            tags = spelled_lists([[cells[self.tag] for _, cells in rows] for rows in sentences])
        return Batch(len(tokens), tokens, tags, lambda: [n for rows in sentences for n, _ in rows])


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
