"""Fit the head in closed form: kernel ridge regression, with Nyström's approximation."""

import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from scipy.cluster.vq import kmeans2

from act_core.formats.ucs_words import all_categories
from act_core.meaning.head import KERNEL_SHARPNESS, MeaningHead
from act_core.meaning.lexicon import description_of
from act_core.meaning.sentences import Vectors, normalised
from act_core.ontology import audioset
from act_resources import UCS_SYNONYMS, read_rows
from act_training.builtin.text.phrases import phrases
from act_training.search.examples import Described

# These were chosen on sources that were held out of the training split.
CENTRES = 1_536
DIRECTIONS = 96
WHITENING = 0.2  # 0.5 would give every direction the same variance
RIDGE = 0.5
CLAUSES = 3  # of each class


def fit_head(
    examples: Sequence[Described],
    sketches: Vectors,
    encode: Callable[[Sequence[str]], Vectors],
    encoder_hash: str,
) -> MeaningHead:
    cat_ids = sorted({cat_id for example in examples for _, cat_id in example.descriptions} - {""})
    pairs = sorted({pair for example in examples for pair in example.descriptions} | _other_wordings(cat_ids))
    anchors = encode([text for text, _ in pairs])
    anchor_categories = np.array([["", *cat_ids].index(cat_id) for _, cat_id in pairs])
    sentence_mean = anchors.mean(axis=0)
    directions = _principal_axes(anchors - sentence_mean)[1][:, :DIRECTIONS]

    one_hot = np.eye(len(cat_ids) + 1, dtype=np.float32)[anchor_categories, 1:]
    by_anchor = np.hstack([(anchors - sentence_mean) @ directions, one_hot])
    target_of = dict(zip(pairs, by_anchor, strict=True))
    targets = np.array([np.mean([target_of[pair] for pair in one.descriptions], axis=0) for one in examples])
    importance = _importance(examples)

    sketch_mean = np.average(sketches, axis=0, weights=importance)
    variances, axes = _principal_axes(sketches - sketch_mean)
    whitening = axes / (variances / variances.mean() + 0.05) ** WHITENING
    centres = _centres(normalised((sketches - sketch_mean) @ whitening), importance)
    no_weights = np.zeros((len(centres), targets.shape[1]), np.float32)
    head = MeaningHead(
        *(encoder_hash, sketch_mean, whitening, centres, no_weights),
        *(sentence_mean, directions, anchors, anchor_categories.astype(np.float32)),
    )
    features = head.features(sketches).astype(np.float64)
    weighted = features.T * importance
    penalty = RIDGE * np.exp(KERNEL_SHARPNESS * (centres @ centres.T - 1)) + 1e-3 * np.eye(len(centres))
    weights = np.linalg.solve(weighted @ features + penalty, weighted @ targets)
    return replace(head, weights=weights.astype(np.float32))


def _other_wordings(cat_ids: Sequence[str]) -> set[tuple[str, str]]:
    """The categories' names, the trade's words for them, and the decoder's clauses for their classes."""
    pairs = {(description_of(one), one.cat_id) for one in all_categories()}
    for cat_id, words in read_rows(UCS_SYNONYMS):
        pairs |= {(word.replace("_", " "), cat_id) for word in words.split() if not word.startswith("?")}
    for class_id in audioset().ids:
        if category := audioset().category(class_id):
            pairs |= {(clause, category.cat_id) for clause in phrases()[class_id].clauses[:CLAUSES]}
    return {(text, cat_id) for text, cat_id in pairs if cat_id in cat_ids}


def _importance(examples: Sequence[Described]) -> Vectors:
    """Many takes of one sound from one source teach little more than a few."""
    kinds = [(example.path.parent, example.descriptions) for example in examples]
    takes = Counter(kinds)
    return np.array([takes[kind] ** -0.5 for kind in kinds], np.float32)


def _principal_axes(centred: Vectors) -> tuple[Vectors, Vectors]:
    """The variances, and the axes as columns, with the largest first."""
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    return variances[::-1].astype(np.float32), axes[:, ::-1].astype(np.float32)


def _centres(points: Vectors, importance: Vectors) -> Vectors:
    chances = importance.astype(np.float64) / importance.sum(dtype=np.float64)
    seeds = np.random.default_rng(0).choice(points, min(CENTRES, len(points)), replace=False, p=chances)
    with warnings.catch_warnings(action="ignore"):  # of an empty cluster, which keeps its seed
        centres, _ = kmeans2(points, np.unique(seeds, axis=0), iter=3, minit="matrix")
    return normalised(centres)
