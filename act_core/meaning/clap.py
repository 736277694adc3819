"""LAION's CLAP, which embeds audio and text into one space. It needs the `clap` extra."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from act_core.audio.stream import Samples
from act_core.errors import ModelError, cause_of
from act_core.formats.ucs_words import all_categories
from act_core.meaning.lexicon import description_of
from act_core.meaning.sentences import Vectors, normalised
from act_core.runtime.process import disable_telemetry

RATE_HZ = 48_000
WINDOW_S = 10
MAX_TOKENS = 64
TEXTS_PER_BATCH = 64


class Clap:
    def __init__(self, folder: Path) -> None:
        disable_telemetry()
        from transformers import ClapModel, ClapProcessor
        from transformers.utils import logging

        logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        try:
            result: Any = ClapModel.from_pretrained(folder, local_files_only=True, output_loading_info=True)
            self._processor = ClapProcessor.from_pretrained(folder, local_files_only=True)
        except Exception as error:  # each of its readers has its own errors
            raise ModelError(
                f"{folder}: this is not a CLAP model, or it is damaged: {cause_of(error)}"
            ) from error
        model, loaded = result
        if loaded["missing_keys"]:
            raise ModelError(f"{folder}: this is not a CLAP model: some of its weights are missing")
        self._model = model.requires_grad_(False)

    def embed_audio(self, wave: Samples) -> Vectors:
        """One unit vector for mono audio at `RATE_HZ`: the mean over its windows."""
        windows = np.array_split(wave, -(-len(wave) // (WINDOW_S * RATE_HZ)))
        inputs = self._processor.feature_extractor(windows, sampling_rate=RATE_HZ, return_tensors="pt")
        return normalised(self._model.get_audio_features(**inputs).pooler_output.numpy().mean(axis=0))

    def embed_texts(self, texts: Sequence[str]) -> Vectors:
        batches = []
        for start in range(0, len(texts), TEXTS_PER_BATCH):
            batch = list(texts[start : start + TEXTS_PER_BATCH])
            inputs = self._processor.tokenizer(
                batch, padding=True, truncation=True, max_length=MAX_TOKENS, return_tensors="pt"
            )
            batches.append(self._model.get_text_features(**inputs).pooler_output.numpy())
        return normalised(np.concatenate(batches))

    def rank_categories(self, audio: Vectors) -> list[str]:
        """Every CatID, with the one that best fits this embedding first."""
        return [all_categories()[row].cat_id for row in np.argsort(-self._categories @ audio)]

    @cached_property
    def _categories(self) -> Vectors:
        return self.embed_texts([f"The sound of {description_of(one)}" for one in all_categories()])
