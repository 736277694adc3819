"""Initial word embeddings, from Word2Vec on the training captions."""

import zlib
from collections.abc import Sequence

import numpy as np
import torch
from torch import nn

from act_core.models.vocabulary import Vocabulary


def initialise_embedding(
    embedding: nn.Embedding, captions: Sequence[Sequence[int]], vocabulary: Vocabulary, seed: int
) -> None:
    from gensim.models import Word2Vec

    sentences = [[vocabulary.words[token] for token in tokens] for tokens in captions]
    # One worker and a fixed hash, because otherwise no two runs agree.
    model = Word2Vec(
        sentences,
        vector_size=embedding.embedding_dim,
        window=3,
        min_count=1,
        sg=1,
        epochs=10,
        workers=1,
        seed=seed,
        hashfxn=lambda word: zlib.crc32(word.encode()),
    )
    vectors = np.stack([model.wv[word] for word in vocabulary.words])
    vectors -= vectors.mean(0)
    with torch.no_grad():  # at the scale of the random values that they replace
        embedding.weight.copy_(torch.from_numpy(vectors / vectors.std()) * embedding.weight.std())
