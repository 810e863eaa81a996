"""Compares a model's answers with the true labels, a batch at a time."""

from collections import defaultdict
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from perceptron._cli.loaded import Loaded, ranked
from perceptron._io.labels import Labels, Lines, as_class, spelled

MIN_PROBABILITY = 1e-15  # keeps the log-loss finite
DEPTHS = (1, 5)  # Of the precision at k.

# Whether each row is right, how sure the model was, and what it said.
Compared = tuple[NDArray[np.bool_], NDArray[Any], Labels]


class Mistake(NamedTuple):
    confidence: float | None
    line: int
    true: list[str]
    predicted: list[str]
    text: str | None


class Tally:
    """Labels are places in `names`: the given ones, and then any that a file adds.

    `parts` holds, by name, the arrays that the figures are worked out from.
    """

    def __init__(self, names: list[str], n_mistakes: int = 0) -> None:
        self.n_classes, self.n_mistakes = len(names), n_mistakes
        self._place = {name: place for place, name in enumerate(names)}
        # Spreadsheets, Python and JSON each spell these their own way.
        self._booleans = {name.lower(): name for name in names if name.lower() in ("true", "false")}
        self.parts: dict[str, list[NDArray[Any]]] = defaultdict(list)
        self.sentences: tuple[list[list[str]], list[list[str]]] = [], []
        self.mistakes: list[Mistake] = []

    @property
    def names(self) -> list[str]:
        return list(self._place)

    def joined(self, name: str) -> NDArray[Any]:
        return np.concatenate(self.parts.get(name) or [np.empty(0, np.int32)])

    def add(self, loaded: Loaded, X: Any, labels: Labels, lines: Lines = list) -> None:
        spellings = [str(as_class(str(name), loaded.numbered)) for name in labels.names]
        true = self._places(spellings)[labels.codes]
        if loaded.takes == "tokens":
            self._add_tags(loaded, X, Labels(self.names, true, labels.counts), lines)
            return
        scores = loaded.model.decision_function(X)
        labels = Labels(self.names, true, labels.counts)
        add = self._add_sets if loaded.multilabel else self._add_classes
        correct, confidence, predicted = add(loaded, scores, labels)
        self._note(true=true, predicted=predicted.codes, correct=correct)
        if self.n_mistakes:
            wrong = np.flatnonzero(~correct)
            wanted, found, numbers = labels.lists(), predicted.lists(), lines()
            for row in wrong[np.argsort(-confidence[wrong], kind="stable")[: self.n_mistakes]]:
                text = X[row] if loaded.takes == "text" else None
                sure = float(confidence[row])
                self.mistakes.append(Mistake(sure, numbers[row], wanted[row], found[row], text))
            self.mistakes.sort(key=lambda mistake: -(mistake.confidence or 0))
            del self.mistakes[self.n_mistakes :]

    def _places(self, names: list[str]) -> NDArray[np.int32]:
        known = (n if n in self._place else self._booleans.get(n.lower(), n) for n in names)
        return np.array([self._place.setdefault(n, len(self._place)) for n in known], np.int32)

    def _note(self, **arrays: NDArray[Any]) -> None:
        for name, array in arrays.items():
            self.parts[name].append(array)

    def _columns(self, loaded: Loaded, codes: NDArray[Any]) -> NDArray[Any]:
        """The model's class number for each label, or -1. A fold's model may lack a rare one."""
        places = self._places(loaded.names)
        columns = np.full(len(self._place), -1)
        columns[places] = np.arange(len(places))
        return columns.take(codes)

    def _add_classes(self, loaded: Loaded, scores: NDArray[Any], labels: Labels) -> Compared:
        best, strengths = loaded.chosen(scores), loaded.strengths(scores)
        true, rows = labels.codes, np.arange(len(scores))
        predicted = self._places(loaded.names)[best]
        self._note(right=true[true == predicted])
        if self.n_classes == len(loaded.names) == 2:
            self._note(score=scores, strength=strengths[:, 1])
        if loaded.has_probabilities:
            columns = self._columns(loaded, true)
            own = strengths[rows, columns][columns >= 0]
            self._note(loss=-np.log(own.clip(MIN_PROBABILITY)))
        return true == predicted, strengths[rows, best], Labels(self.names, predicted)

    def _add_sets(self, loaded: Loaded, scores: NDArray[Any], labels: Labels) -> Compared:
        """A row's confidence is how far its most wrong label lies on the wrong side."""
        chosen, strengths = loaded.chosen(scores).astype(bool), loaded.strengths(scores)
        rows, columns = labels.rows(), self._columns(loaded, labels.codes)
        wanted = np.zeros(chosen.shape, bool)
        wanted[rows[columns >= 0], columns[columns >= 0]] = True
        places = self._places(loaded.names)
        self._note(right=places[np.nonzero(chosen & wanted)[1]])
        hits = np.take_along_axis(wanted, ranked(scores, max(DEPTHS)), 1)
        self._note(**{f"precision_at_{k}": hits[:, :k].sum(axis=1) / k for k in DEPTHS})

        correct = (chosen == wanted).all(axis=1)
        correct[rows[columns < 0]] = False
        against = 1 - strengths if loaded.has_probabilities else -strengths
        confidence = np.where(chosen == wanted, 0, np.where(chosen, strengths, against)).max(axis=1)
        counts = chosen.sum(axis=1, dtype=np.int32)
        return correct, confidence, Labels(self.names, places[np.nonzero(chosen)[1]], counts)

    def _add_tags(self, loaded: Loaded, X: Any, labels: Labels, lines: Lines) -> None:
        wanted, found = labels.lists(), loaded.model.predict(X)
        tags = spelled([str(tag) for sentence in found for tag in sentence])
        true, predicted = labels.codes, self._places(tags.names)[tags.codes]
        correct = true == predicted
        self._note(true=true, predicted=predicted, correct=correct, right=true[correct])
        self.sentences[0].extend(wanted)
        self.sentences[1].extend(found)
        if len(wrong := np.flatnonzero(~correct)[: self.n_mistakes - len(self.mistakes)]):
            names, numbers, tokens = self.names, lines(), list(chain.from_iterable(X))
            for at in wrong:
                pair = [names[true[at]]], [names[predicted[at]]]
                self.mistakes.append(Mistake(None, numbers[at], *pair, tokens[at]))
