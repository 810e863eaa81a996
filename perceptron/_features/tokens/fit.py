"""What `Tagger.fit` does."""

from collections.abc import Callable, Iterable
from typing import Any

from perceptron._features.tokens.encoder import TokenEncoder, learn_encoder
from perceptron._features.tokens.inputs import Tokens, as_tags, as_tokens
from perceptron._features.tokens.model import Scorer, TaggerModel
from perceptron._features.tokens.schemes import Tags, learn_tags
from perceptron._model.weights import Weights
from perceptron._training.sequences import fit_sequences


def fit_tagger(
    tokens: Tokens,
    true_tags: Iterable[Any],
    validation: Any,
    max_iter: int,
    seed: int,
    threads: int,
    verbose: bool,
) -> TaggerModel:
    """Train a new model. The settings have been checked."""
    classes, codes = as_tags(true_tags, tokens.starts)
    if len(classes) < 2:
        found = f"every token has the tag {classes[0]!r}" if classes else "there are no tokens"
        raise ValueError(f"fit needs at least two different tags, but {found}")
    tags = learn_tags(classes, codes, tokens.starts)
    encoder, rows = learn_encoder(tokens, threads)
    scorer = None if validation is None else _validation_scorer(validation, encoder, tags)
    truth = tags.encode(codes, tokens.starts)
    trained = fit_sequences(
        tags.decoder, rows, encoder.n_columns, truth, max_iter, seed, verbose, scorer
    )
    return TaggerModel(encoder, tags, trained)


def _validation_scorer(
    validation: Any, encoder: TokenEncoder, tags: Tags
) -> Callable[[Weights], float]:
    if not isinstance(validation, tuple | list) or len(validation) not in (2, 3):
        raise ValueError("validation must be (sentences, tags) or (sentences, tags, features)")
    try:
        tokens = as_tokens(validation[0], *validation[2:])
        scorer = Scorer(tags, *as_tags(validation[1], tokens.starts), tokens.starts)
        rows = encoder.rows(tokens)
    except (TypeError, ValueError) as error:
        error.args = (f"in the validation data, {error}",)
        raise
    return lambda weights: scorer(tags.decode(tags.decoder.best_paths(weights, rows), rows.starts))
