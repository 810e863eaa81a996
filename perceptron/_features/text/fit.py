"""Trains a text model: learns the encoder, and then the weights over its rows."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from perceptron._data.label_sets import NOT_A_MATRIX, LabelSets, from_lists, has_lists, is_indicator
from perceptron._data.labels import as_weights, encode, encode_among
from perceptron._data.rows import Rows
from perceptron._data.texts import as_texts
from perceptron._features.text.encoder import Counts, TextEncoder, learn
from perceptron._features.text.model import TextModel
from perceptron._features.text.weighting import class_ratios
from perceptron._training.epochs import Order
from perceptron._training.fit import check_classes, fit, held_out_rows
from perceptron._training.plan import make_plan

FEW_TEXTS = 200  # below this, even an n-gram seen once is worth a column
MAX_WEIGHTS = 1 << 26  # features times classes, unless max_features is given
FLOOR = 0.01  # added to the log-ratios, so that no column is silenced altogether


def fit_texts(
    settings: Mapping[str, Any],
    texts: tuple[str, ...],
    labels: Any,
    sample_weight: Any,
    validation: Any,
) -> TextModel:
    """With the settings and arguments of `TextClassifier.fit`."""
    if not texts:
        raise ValueError("there are no texts to learn from")
    plan, weights = make_plan(settings, np.float32), as_weights(sample_weight, len(texts))
    labels = list(labels) if isinstance(labels, Iterator) else labels
    several = has_lists(labels)
    if not several and is_indicator(labels):
        raise ValueError(NOT_A_MATRIX)
    codes: Any
    classes, codes = from_lists(labels, len(texts)) if several else encode(labels, len(texts))
    check_classes(classes, weights)
    if weights is not None:  # a text of weight 0 must not shape the features either
        used = np.flatnonzero(weights)
        texts, codes, weights = tuple(texts[at] for at in used), codes.take(used), weights[used]
    if plan.max_iter is None and plan.rule.margin is not None:
        # The extra five find more of a rare class, and are cheap with two.
        usual = 5 if several else 15 if len(classes) == 2 else 10
        plan = plan._replace(max_iter=max(usual, min(100, 4000 // len(texts))))
    plan = plan._replace(skips=not several)  # only a row with one label has a lead
    unsupervised, counts = _learn_encoder(settings, texts, codes, len(classes))
    encoder = with_class_ratios(unsupervised, counts, codes, np.empty(0, np.int64))
    width = len(encoder.scale)

    def rows_without(held: Order) -> Rows:
        scale = with_class_ratios(unsupervised, counts, codes, held).scale
        return counts.weighed(scale, overwrite=False).as_rows(width)

    def validation_rows(others: Any) -> Rows:
        return encoder.rows(as_texts(others, "validation text"), plan.n_jobs).as_rows(width)

    def validation_codes(others: Any, n_rows: int) -> Any:
        if several:
            return from_lists(others, n_rows, classes)[1]
        return encode_among(classes, others, n_rows)

    rows = counts.weighed(encoder.scale, plan.n_jobs, overwrite=not plan.probability).as_rows(width)
    held_out = held_out_rows(validation, validation_rows, validation_codes)
    linear = fit(plan, rows, classes, codes, weights, held_out, rows_without)
    return TextModel(encoder, linear.frozen(), several and bool(np.diff(codes.starts).all()))


def _learn_encoder(
    settings: Mapping[str, Any], texts: tuple[str, ...], codes: Any, n_classes: int
) -> tuple[TextEncoder, Counts]:
    min_df, max_features = settings["min_df"], settings["max_features"]
    limit = max(MAX_WEIGHTS // n_classes, 1) if max_features is None else max_features
    encoder, counts = learn(
        texts,
        settings["word_ngrams"],
        settings["char_ngrams"],
        (1 if len(texts) < FEW_TEXTS else 2) if min_df is None else min_df,
        limit,
        settings["n_jobs"],
        every_word=min_df is None,
        worth=None if max_features is not None else partial(_worth, codes),
    )
    if max_features is None and len(encoder.scale) == limit < 2 * n_classes:
        raise ValueError(
            f"{n_classes:,} classes leave room for only {limit:,} features within the limit of "
            f"{MAX_WEIGHTS:,} weights: set max_features to what memory allows, at 12 bytes a weight"
        )
    return encoder, counts


def _worth(codes: Any, counts: Counts, n_columns: int) -> NDArray[np.float32]:
    """With many classes, the commonest n-grams say least, so a limit keeps the most telling."""
    return np.log(_ratios(counts, codes, np.empty(0, np.int64), n_columns))


def _ratios(counts: Counts, codes: Any, held: Order, n_columns: int) -> NDArray[np.float32]:
    rows = np.arange(len(counts.starts) - 1, dtype=np.int64)
    if isinstance(codes, LabelSets):
        rows, codes = codes.rows(), codes.codes
    kept = np.flatnonzero(~np.isin(rows, held))
    kept = kept[np.argsort(codes[kept], kind="stable")]
    return class_ratios(counts.columns, counts.starts, rows[kept], codes[kept], n_columns)


def with_class_ratios(encoder: TextEncoder, counts: Counts, codes: Any, held: Order) -> TextEncoder:
    """Scale each column by the root of its naive Bayes log-ratio, learned without `held`."""
    ratios = _ratios(counts, codes, held, len(encoder.scale))
    strength = np.sqrt(np.log(ratios, dtype=np.float64) + FLOOR)
    return encoder._replace(scale=(encoder.scale * strength).astype(np.float32))
