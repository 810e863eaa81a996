"""Users' tags to the states that Viterbi decodes, and back."""

from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np

from perceptron._data.labels import Codes, numbering
from perceptron._features.tokens.inputs import place_of
from perceptron._features.tokens.spans import Entities, SpanReader, Starts, split
from perceptron._training.viterbi import Decoder

MAX_STATES = 2048  # decoding a token takes the square of their number
UNSEEN = -1e6  # the score of a state whose tag was not in the training data

# The prefixes of an entity's first, inner and last token, and of an entity of one token.
# In IOB1, an entity that touches one of its own type begins with B.
SCHEMES = {
    "IOB2": "BIIB",
    "IOB1": "IIII",
    "BIOES": "BIES",
    "BILOU": "BILU",
    "BMES": "BMES",
    "IOE2": "IIEE",
}


class Tags:
    """Tags with no scheme: each is a state, and any may follow any."""

    scheme: str | None = None
    long_types: Sequence[str] = ()

    def __init__(self, classes: Sequence[Any]) -> None:
        self.classes = self.labels = tuple(classes)  # labels: all that `decode` may give
        self.decoder = Decoder(np.zeros(_check_size(len(classes)), np.float32), 0, -1)

    def encode(self, codes: Codes, starts: Starts) -> Codes:
        """Places among `classes` to states."""
        return codes

    def decode(self, states: Codes, starts: Starts) -> Codes:
        """States to places among `labels`."""
        return states


class SpanTags(Tags):
    """Tags of entities. In any scheme they are learned as BIOES, laid out as `Tagset` wants.

    A type whose entities all had one token gets only an S.
    """

    def __init__(self, classes: Sequence[str], scheme: str, long_types: Sequence[str]) -> None:
        self.classes, self.scheme, self.long_types = tuple(classes), scheme, long_types
        types = SpanReader(classes).types
        _check_size(3 * len(long_types) + 1 + len(types))
        begin, inside, end, single = list(SCHEMES[scheme])
        spelled = [
            *(_join(prefix, kind) for prefix in (inside, end) for kind in long_types),
            "O",
            *(_join(single, kind) for kind in types),
            *(_join(begin, kind) for kind in long_types),
        ]
        self.labels = (*classes, *sorted(set(spelled).difference(classes)))
        self.reader = SpanReader(self.labels)
        if self.reader.types != types:
            raise ValueError("a type of entity has no tag")
        self.outside = 2 * len(long_types)
        numbers, long_numbers = numbering(list(self.labels)), numbering(list(long_types))
        self._label = np.array([numbers[tag] for tag in spelled], np.int32)
        penalties = np.where(self._label < len(classes), 0, UNSEEN).astype(np.float32)
        self.decoder = Decoder(penalties, len(long_types), self.outside)
        self._long_number = np.array([long_numbers.get(kind, -1) for kind in types], np.int32)
        touching = [numbers.get(_join("B", kind), -1) for kind in [*types, *long_types]]
        self._touching = np.array([-1] * (self.outside + 1) + touching, np.int32)

    def encode(self, codes: Codes, starts: Starts) -> Codes:
        first, end, types = self.reader.read(codes, starts)
        n_long, number = len(self.long_types), self._long_number[types]
        steps = np.zeros(len(codes) + 1, np.int32)  # their running sum is I inside, and else O
        steps[first] += number - self.outside
        steps[end] -= number - self.outside
        states: Codes = steps[:-1].cumsum(dtype=np.int32) + np.int32(self.outside)
        states[end - 1] = n_long + number
        begin = len(self._label) - n_long + number
        states[first] = np.where(end - first > 1, begin, self.outside + 1 + types)
        return states

    def decode(self, states: Codes, starts: Starts) -> Codes:
        codes = self._label.take(states)
        if self.scheme != "IOB1":
            return codes
        touches = np.empty(len(codes) + 1, bool)
        touches[1:-1] = codes[1:] == codes[:-1]
        touches[starts] = False
        begins = self._touching.take(states)
        return np.where(touches[:-1] & (begins >= 0), begins, codes)


def learn_tags(classes: Sequence[Any], codes: Codes, starts: Starts) -> Tags:
    """If all the tags are those of entities, take the scheme that spells most of them as given."""
    parts = [part for part in map(split, classes) if part]
    prefixes = {prefix for prefix, _ in parts}
    typed = any(kind for _, kind in parts)
    if len(parts) < len(classes):
        begun, continued = ({kind for p, kind in parts if p == prefix and kind} for prefix in "BI")
        if begun & continued:
            _refuse_stray(classes, codes, starts)
        return Tags(classes)
    if not (typed or ("B" in prefixes and prefixes & {"I", "E"})):
        return Tags(classes)
    reader = SpanReader(classes)
    entities = reader.read(codes, starts)
    scheme = _best_scheme([prefix for prefix, _ in parts], codes, starts, entities)
    long = np.unique(entities.types[entities.ends - entities.starts > 1])
    return SpanTags(classes, scheme, [reader.types[number] for number in long.tolist()])


def _refuse_stray(classes: Sequence[Any], codes: Codes, starts: Starts) -> NoReturn:
    """One slip would make all tags plain, and turn `score` into the far higher token accuracy."""
    at = int(np.array([split(tag) is None for tag in classes]).take(codes).argmax())
    raise ValueError(
        f"{place_of(starts, at)}: the tag {classes[codes[at]]!r:.40} stands among tags of "
        "entities; change it to O, or give it a prefix such as B-"
    )


def _best_scheme(prefixes: list[str], codes: Codes, starts: Starts, entities: Entities) -> str:
    first, end, types = entities
    long = end - first > 1
    places = (first[long], first[end - first > 2] + 1, end[long] - 1, first[~long])
    letters = np.array(prefixes)
    seen = [np.bincount(codes[at], minlength=len(prefixes)) for at in places]
    agreement = {
        name: sum(int(n[letters == prefix].sum()) for n, prefix in zip(seen, spelling, strict=True))
        for name, spelling in SCHEMES.items()
    }
    touching = first[1:][(first[1:] == end[:-1]) & (types[1:] == types[:-1])]
    touching = touching[~np.isin(touching, starts)]
    agreement["IOB1"] += int((letters[codes[touching]] == "B").sum())
    return max(agreement, key=agreement.__getitem__)


def _join(prefix: str, kind: str) -> str:
    return f"{prefix}-{kind}" if kind else prefix


def _check_size(n_states: int) -> int:
    if not 0 < n_states <= MAX_STATES:
        raise ValueError(
            f"the tags need {n_states:,} states, and a Tagger decodes 1 to {MAX_STATES:,}: one for "
            "each plain tag, or up to four for each type of entity. Are tokens and tags swapped?"
        )
    return n_states
