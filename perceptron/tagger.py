"""`Tagger`: a tag for every token of a sentence."""

import operator
from collections.abc import Iterable, Mapping
from typing import Any, Self, TypeAlias

import numpy as np

from perceptron._api.saving import Saveable
from perceptron._common.archive import Arrays
from perceptron._common.checks import as_seed, check_count
from perceptron._common.errors import not_fitted
from perceptron._common.threads import thread_count
from perceptron._data.labels import Labels, label_array
from perceptron._features.tokens.fit import fit_tagger
from perceptron._features.tokens.inputs import Tokens, as_tags, as_tokens
from perceptron._features.tokens.model import Scorer, TaggerModel
from perceptron._features.tokens.nesting import nest
from perceptron._features.tokens.schemes import SpanTags
from perceptron._features.tokens.spans import split

Sentence: TypeAlias = Iterable[str | Mapping[str, Any] | Iterable[str]]


class Tagger(Saveable):
    """Tags every token of a sentence: with its part of speech, say, or the entity it is in.

    It is an averaged structured perceptron, decoded by Viterbi. A sentence is a list of tokens. A
    token is a string in any script, whose features are built in, or a dict of features as
    sklearn-crfsuite takes them. Tags such as `B-PER`, `I-PER` and `O` are recognised as entities:
    predictions are then always valid, and in the scheme of the training data.

    Parameters
    ----------
    max_iter : int
        The number of epochs.
    random_state : int, NumPy generator or None
        Seeds the order of the sentences.
    n_jobs : int or None
        Threads for making features and for tagging; -1 is one for each CPU. It changes no result.
    verbose : bool
        Show a progress bar during `fit`.

    Examples
    --------
    >>> sentences = [["Ada", "Byron", "visits", "Paris"], ["Rome", "greets", "Alan", "Turing"]]
    >>> tags = [["B-PER", "I-PER", "O", "B-LOC"], ["B-LOC", "O", "B-PER", "I-PER"]]
    >>> tagger = Tagger().fit(sentences, tags)
    >>> tagger.predict_one(["Alan", "Turing", "visits", "Rome"])
    ['B-PER', 'I-PER', 'O', 'B-LOC']
    >>> tagger.entities(["Alan", "Turing", "visits", "Rome"])
    [(0, 2, 'PER'), (3, 4, 'LOC')]
    """

    _kind = "Tagger"
    _model: TaggerModel | None = None

    def __init__(
        self,
        *,
        max_iter: int = 10,
        random_state: Any = 0,
        n_jobs: int | None = None,
        verbose: bool = False,
    ) -> None:
        self.max_iter = max_iter
        self.random_state = random_state
        self.n_jobs = n_jobs
        self.verbose = verbose

    def fit(
        self,
        sentences: Iterable[Sentence],
        tags: Iterable[Iterable[Any]],
        validation: tuple[Any, ...] | None = None,
        *,
        features: Iterable[Sentence] | None = None,
    ) -> Self:
        """Train from zero.

        Parameters
        ----------
        sentences : list of lists of tokens
        tags : list of lists of str or int
            One for each token.
        validation : (sentences, tags) or (sentences, tags, features), optional
            Keep the epoch that scores best on these.
        features : list of lists of dicts, optional
            A dict for each string token, to add to its built-in features. Every later call then
            needs them too.
        """
        max_iter, seed = check_count("max_iter", self.max_iter), as_seed(self.random_state)
        threads, tokens = thread_count(self.n_jobs), as_tokens(sentences, features)
        self._model = fit_tagger(
            tokens, tags, validation, max_iter, seed, threads, bool(self.verbose)
        )
        return self

    def predict(
        self, sentences: Iterable[Sentence], *, features: Iterable[Sentence] | None = None
    ) -> list[list[Any]]:
        """A list of tags for each sentence."""
        return self._predict(as_tokens(sentences, features))

    def predict_one(self, tokens: Sentence, *, features: Sentence | None = None) -> list[Any]:
        """One sentence's tags."""
        return self._predict(_one(tokens, features))[0]

    def tag(self, tokens: Sentence, *, features: Sentence | None = None) -> list[tuple[Any, Any]]:
        """One sentence's `(token, tag)` pairs, as NLTK's taggers give them."""
        return self._pairs(_one(tokens, features))[0]

    def tag_sents(
        self, sentences: Iterable[Sentence], *, features: Iterable[Sentence] | None = None
    ) -> list[list[tuple[Any, Any]]]:
        """`tag` for each sentence."""
        return self._pairs(as_tokens(sentences, features))

    def entities(
        self, tokens: Sentence, *, features: Sentence | None = None
    ) -> list[tuple[int, int, str]]:
        """One sentence's entities as `(start, end, type)`: each is `tokens[start:end]`."""
        model = self._fitted()
        if not isinstance(model.tags, SpanTags):
            plain = min(model.tags.classes, key=lambda tag: split(tag) is not None)
            raise ValueError(
                f"entities needs tags such as O, B-PER and I-PER, but this Tagger has {plain!r}"
            )
        return model.tags.reader.spans(model.predict(_one(tokens, features)))

    def score(
        self,
        sentences: Iterable[Sentence],
        tags: Iterable[Iterable[Any]],
        *,
        features: Iterable[Sentence] | None = None,
    ) -> float:
        """Entity F1 as conlleval counts it if `scheme_` is set, or else token accuracy: 0 to 1."""
        model, tokens = self._fitted(), as_tokens(sentences, features)
        scorer = Scorer(model.tags, *as_tags(tags, tokens.starts), tokens.starts)
        return scorer(model.predict(tokens, thread_count(self.n_jobs)))

    def explain(
        self, tokens: Sentence, position: int, top: int = 10, *, features: Sentence | None = None
    ) -> list[tuple[str, float]]:
        """The `top` features that moved the tag of `tokens[position]` most, and by how much.

        A positive contribution speaks for the predicted tag, and a negative one against it.
        """
        model, sentence = self._fitted(), _one(tokens, features)
        length, position = int(sentence.starts[1]), operator.index(position)
        if not -length <= position < length:
            raise IndexError(f"position {position} is outside a sentence of {length} tokens")
        found = [pair for pair in model.explain(sentence, position % length) if pair[1]]
        return sorted(found, key=lambda pair: -abs(pair[1]))[: check_count("top", top, minimum=0)]

    @property
    def classes_(self) -> Labels:
        """The tags of the training data, sorted."""
        return label_array(list(self._fitted().tags.classes))

    @property
    def scheme_(self) -> str | None:
        """How the tags spell entities, such as "IOB2"; None for plain tags."""
        return self._fitted().tags.scheme

    @property
    def mistakes_(self) -> list[int]:
        """The tokens in each epoch whose true tag did not win by the margin."""
        return self._fitted().trained.mistakes[:]

    @property
    def n_iter_(self) -> int:
        """The number of epochs that ran."""
        return len(self.mistakes_)

    @property
    def validation_scores_(self) -> list[float]:
        """Each epoch's `score` on the validation data."""
        if not (scores := self._fitted().trained.validation_scores):
            raise AttributeError("this needs fit(sentences, tags, validation=(sentences, tags))")
        return scores[:]

    @property
    def best_iter_(self) -> int:
        """The epoch that was kept, counting from 1."""
        return 1 + int(np.argmax(self.validation_scores_))

    def __sklearn_is_fitted__(self) -> bool:
        return self._model is not None

    def _predict(self, tokens: Tokens) -> list[list[Any]]:
        model = self._fitted()
        codes = model.predict(tokens, thread_count(self.n_jobs))
        return nest(model.tags.labels, codes, tokens.starts)

    def _pairs(self, tokens: Tokens) -> list[list[tuple[Any, Any]]]:
        given = iter(tokens.words or tokens.dicts or ())
        return [[(next(given), tag) for tag in tags] for tags in self._predict(tokens)]

    def _fitted(self) -> TaggerModel:
        if self._model is None:
            raise not_fitted("this Tagger is not fitted yet: call fit first")
        return self._model

    def _pack(self) -> tuple[dict[str, Any], Arrays]:
        return self._fitted().pack()

    def _unpack(self, state: dict[str, Any], arrays: Arrays) -> None:
        self._model = TaggerModel.unpack(state, arrays)


def _one(tokens: Sentence, features: Sentence | None) -> Tokens:
    return as_tokens([tokens], None if features is None else [features])
