"""MiniLM, the sentence encoder. It runs in ONNX Runtime, so that a search need not load torch."""

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from act_core.errors import ModelError, cause_of
from act_core.meaning.lexicon import sound_words, words_in
from act_core.runtime.process import disable_telemetry

NETWORK = "model_quantized.onnx"
TOKENIZER = "tokenizer.json"
DICTIONARY = "dictionary.npz"
WIDTH = 384
MAX_TOKENS = 64
WORDS_PER_BATCH = 64
MIN_RELATEDNESS = 0.6

Vectors = NDArray[np.float32]


def normalised(vectors: Vectors) -> Vectors:
    result: Vectors = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)
    return result


class SentenceEncoder:
    def __init__(self, folder: Path) -> None:
        disable_telemetry()
        import onnxruntime
        from tokenizers import Tokenizer

        self._folder = folder
        self._words: list[str] = []
        self._word_vectors: Vectors = np.zeros((0, WIDTH), np.float32)
        self._known: set[str] = set()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # a query takes a millisecond, and idle threads would spin
        try:
            self._tokenizer = Tokenizer.from_str((folder / TOKENIZER).read_text(encoding="utf-8"))
            self._network = onnxruntime.InferenceSession(
                (folder / NETWORK).read_bytes(), options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # neither library raises anything narrower
            raise self._damaged(error) from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)

    def encode(self, sentences: Sequence[str]) -> Vectors:
        """A unit vector for each. They run singly, since int8's scale would depend on the rest of a batch."""
        vectors = [self._run([self._tokenizer.encode(sentence).ids])[0] for sentence in sentences]
        return np.array(vectors, np.float32).reshape(-1, WIDTH)

    def load_dictionary(self) -> None:
        """`knows` and `related` need it."""
        try:
            with np.load(self._folder / DICTIONARY) as stored:
                self._words = stored["words"].tolist()
                self._word_vectors = stored["vectors"].astype(np.float32)
        except Exception as error:  # a broken archive has errors of many kinds
            raise self._damaged(error) from error
        self._known = set(self._words)

    def knows(self, word: str) -> bool:
        """Whether it is an ordinary word, and so no slip of typing."""
        return word in self._known

    def related(self, word: str, among: Container[str], count: int) -> dict[str, float]:
        """The words that are nearest to it in meaning, with their cosines."""
        words = self._words
        cosines = self._word_vectors @ self.encode([word])[0]
        near = sorted(np.flatnonzero(cosines >= MIN_RELATEDNESS), key=lambda row: -cosines[row])
        found = [row for row in near if words[row] in among and words[row] != word]
        return {words[row]: float(cosines[row]) for row in found[:count]}

    def write_dictionary(self) -> Iterator[float]:
        """Save a vector for its own words, and the words for sounds. Yields the share that is done."""
        own = (token for token in self._tokenizer.get_vocab() if token.isascii() and token.isalpha())
        by_length = defaultdict[int, list[str]](list)
        every_word = sorted(words_in(" ".join(own)) | sound_words())
        for word in every_word:
            by_length[len(self._tokenizer.encode(word))].append(word)
        words: list[str] = []
        vectors = []
        for alike in by_length.values():
            for start in range(0, len(alike), WORDS_PER_BATCH):
                batch = alike[start : start + WORDS_PER_BATCH]
                vectors.append(self._run([self._tokenizer.encode(word).ids for word in batch]))
                words += batch
                yield len(words) / len(every_word)
        np.savez(self._folder / DICTIONARY, words=words, vectors=np.concatenate(vectors).astype(np.float16))

    def _run(self, token_ids: list[list[int]]) -> Vectors:
        tokens = np.array(token_ids, np.int64)
        inputs = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": 0 * tokens}
        [states] = self._network.run(["last_hidden_state"], inputs)
        return normalised(states.mean(axis=1))

    def _damaged(self, error: Exception) -> ModelError:
        return ModelError(
            f"{self._folder}: damaged model ({cause_of(error)}). "
            "Fetch it again with: act-captioner models get minilm"
        )
