"""What the model makes of the examples and of other sounds. It is cached, so that a run resumes at once."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from act_core.audio.decoding import decode
from act_core.audio.files.opening import open_file
from act_core.audio.stream import Samples
from act_core.audio.windows import WINDOW_S
from act_core.captioning.analysis import Recording, analyse
from act_core.captioning.cues import read_cues
from act_core.errors import AudioError
from act_core.models.bridges import Cue
from act_core.options import Options
from act_core.pipeline import Pipeline
from act_core.tagging.scores import Floats
from act_core.tagging.tagger import Tagger
from act_core.timeline import Failure
from act_training.data.cache import Cache
from act_training.data.check import CHECKED_S, read_wave
from act_training.data.examples import Example
from act_training.finetune.augmentation import augment, loudest
from act_training.finetune.prompts import Prompt
from act_training.progress import Report, with_progress

FAINT_NOISE_LEVEL = 1e-4
MIN_NOISE_SAMPLES = 4_000

Synthesise = Callable[[int, np.random.Generator], Samples]


def embed(tagger: Tagger, waves: Iterable[Samples]) -> Tensor:
    """[waves, width]"""
    return torch.from_numpy(np.stack([_scores_and_embedding(tagger, wave)[1] for wave in waves]))


class Analyser:
    """`cache` holds what only one run needs. What runs can share is kept in the home folder's cache."""

    def __init__(self, pipeline: Pipeline, cache: Path, report: Report) -> None:
        self._pipeline = pipeline
        self._tagger = pipeline.tagger
        self._width = pipeline.model.tagger.embedding_width
        self._cache = cache
        self._report = report

    def prompts(self, examples: Sequence[Example]) -> dict[Path, Prompt]:
        """The cues from which each is captioned."""
        cached = Cache(f"cues-{self._pipeline.taggers.weights_hash[:16]}", self._cues, self._cache)
        remaining = with_progress(examples, len(examples), "Analysing the examples", self._report)
        return {one.path: [Cue(*fields) for fields in cached(one.path).tolist()] for one in remaining}

    def variations(
        self, examples: Sequence[Example], count: int, seed: int
    ) -> dict[Path, tuple[Tensor, Tensor]]:
        """The scores and the embeddings of each, with a row for itself and for `count` augmented copies."""
        rate_hz = self._tagger.rate_hz

        def tag(path: Path) -> Floats:
            wave = read_wave(path, rate_hz, seconds=CHECKED_S)
            random = np.random.default_rng([seed, *hashlib.sha256(wave.tobytes()).digest()[:8]])
            versions = [loudest(wave, WINDOW_S * rate_hz)]
            versions += [augment(wave, rate_hz, random) for _ in range(count)]
            return np.stack([np.concatenate(_scores_and_embedding(self._tagger, one)) for one in versions])

        cached = Cache(f"variations-{count}-{seed}-{self._tagger.weights_hash[:16]}", tag, self._cache)
        remaining = with_progress(examples, len(examples), "Varying the examples", self._report)
        rows = {example.path: torch.from_numpy(cached(example.path)) for example in remaining}
        return {path: (one[:, : -self._width], one[:, -self._width :]) for path, one in rows.items()}

    def library(self, paths: Sequence[Path]) -> tuple[list[Path], Tensor]:
        """Those that can be read, and their embeddings."""

        def embed_file(path: Path) -> Floats:
            wave = read_wave(path, self._tagger.rate_hz, seconds=CHECKED_S)
            return _scores_and_embedding(self._tagger, loudest(wave, WINDOW_S * self._tagger.rate_hz))[1]

        cached = Cache(f"embeddings-{self._tagger.encoder_hash[:16]}", embed_file)
        embeddings = {}
        for path in with_progress(paths, len(paths), "Analysing the library", self._report):
            with suppress(AudioError):  # the library itself reports a file that is missing or damaged
                embeddings[path] = cached(path)
        return list(embeddings), torch.tensor(np.reshape([*embeddings.values()], (-1, self._width))).float()

    def synthetic(self, synthesise: Synthesise, count: int) -> Tensor:
        """[count, width]: the same sounds each time."""

        def embed_all() -> Floats:
            random = np.random.default_rng(0)
            waves = (synthesise(self._tagger.rate_hz, random) for _ in range(count))
            return embed(
                self._tagger, with_progress(waves, count, "Analysing other sounds", self._report)
            ).numpy()

        kind = f"{synthesise.__name__}-{count}-{self._tagger.encoder_hash[:16]}"
        return torch.from_numpy(Cache(kind, lambda _: embed_all())(Path(synthesise.__code__.co_filename)))

    def _cues(self, path: Path) -> NDArray[Any]:
        pipeline = self._pipeline
        with open_file(path) as stream:
            recording = Recording(str(path), decode(stream, pipeline.taggers.rates_hz, 0, CHECKED_S))
            least_decoding = Options(beam_size=1, max_words=1)
            [analysis] = analyse(
                [recording], pipeline.taggers, pipeline.ontology, pipeline.generator, least_decoding, 1
            )
        if isinstance(analysis, Failure):
            raise AudioError(analysis.error)
        cues = read_cues(analysis.whole, pipeline.ontology, pipeline.model.taught_ids)
        return np.rec.fromrecords([tuple(cue) for cue in cues])


def _scores_and_embedding(tagger: Tagger, wave: Samples) -> tuple[Floats, Floats]:
    [tags] = tagger.tag([wave])
    if tags.embedding is None:  # silence has no embedding, so faint noise stands in for it
        noise = np.random.default_rng(0).normal(0, FAINT_NOISE_LEVEL, max(len(wave), MIN_NOISE_SAMPLES))
        [tags] = tagger.tag([noise.astype(np.float32)])
    assert tags.embedding is not None
    return tags.scores.vector, tags.embedding
