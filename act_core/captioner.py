"""The public API for captioning: it takes files or arrays, and returns timelines or features."""

import math
import os
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch
from numpy.typing import ArrayLike

from act_core.audio.decoding import decode
from act_core.audio.files.prefetch import prefetch_groups
from act_core.audio.inputs import Audio, Input, group_inputs, list_inputs
from act_core.audio.stream import Stream
from act_core.captioning.analysis import Progress, Recording
from act_core.captioning.batches import (
    CaptionRecordings,
    CheckpointOf,
    FileProgress,
    KnownSpeech,
    Made,
    caption_groups,
)
from act_core.captioning.features import Features
from act_core.errors import AudioError
from act_core.model_store.catalogue import find_models
from act_core.model_store.folder import load_model
from act_core.model_store.presets import has_builtin_encoders
from act_core.options import ModelChoice, Options, Style
from act_core.pipeline import Pipeline, Request
from act_core.runtime import int8
from act_core.runtime.placement import Placement, choose_placement
from act_core.timeline import Failure, Result, Timeline

CountProgress = Callable[[int, int], object]  # sounds done, and sounds in all


class Captioner:
    """A loaded model. `model` is a name, a folder or a hub id; by default, the best one installed."""

    def __init__(
        self, model: str | os.PathLike[str] | None = None, *, device: str = "auto", precision: str = "auto"
    ) -> None:
        placement = choose_placement(device, precision)
        self.name, folders = find_models(model)
        models = [load_model(folder) for folder in folders]
        # Only the built-in encoders' accuracy has been measured in int8.
        prefers_int8 = (
            precision == "auto" and placement.device == "cpu" and has_builtin_encoders(models[0].config)
        )
        if prefers_int8 and int8.is_available():
            placement = replace(placement, precision="int8")
        self.pipeline = Pipeline(self.name, models, placement, speech_precision=precision)
        is_folder = model is not None and folders[0] == Path(model)
        self.choice = ModelChoice(str(folders[0].resolve()) if is_folder else self.name, device, precision)

    @property
    def placement(self) -> Placement:
        """Where the model runs now. Running out of GPU memory can change it."""
        return self.pipeline.executor.placement

    def caption(
        self,
        audio: Audio,
        *,
        rate_hz: int | None = None,
        start_s: float = 0,
        end_s: float | None = None,
        track: int | None = None,
        beam_size: int = Options.beam_size,
        max_words: int = Options.max_words,
        top_tags: int = Options.top_tags,
        style: Style = Options.style,
        speech: bool = False,
        speech_model: str | os.PathLike[str] | None = None,
        language: str | None = None,
        translate: bool = False,
        speakers: bool = False,
        speaker_count: int | None = None,
        terms: str | None = None,
        progress: Progress | None = None,
    ) -> Timeline:
        """Caption a file, or an array of samples at `rate_hz`, or the part of either between two times.

        The arguments from `speech_model` to `terms` imply `speech`. `track` counts a file's sound tracks
        from 1. `progress` is called with the seconds done and the total (or None). Raising from it cancels.
        """
        speech_model = None if speech_model is None else os.fspath(speech_model)
        options = Options(
            beam_size,
            max_words,
            top_tags,
            style,
            speech,
            speech_model,
            language,
            translate,
            track,
            speakers,
            speaker_count,
            terms,
        )
        if not 0 <= start_s < math.inf:
            raise AudioError(f"start_s must be a number of seconds from 0 up, not {start_s}")
        if end_s is not None and not math.isfinite(end_s):
            raise AudioError(f"end_s must be a number of seconds or None, not {end_s}")
        request = Request.of(options)
        with _open(audio, rate_hz, track) as stream:
            recording = Recording(
                path=os.fspath(audio) if isinstance(audio, str | os.PathLike) else None,
                blocks=decode(stream, self.pipeline.rates_hz(request), start_s, end_s),
                progress=progress or (lambda *_: None),
                start_s=start_s,
                is_part=start_s > 0 or end_s is not None,
            )
            [result] = self.pipeline.run([recording], request)
        if isinstance(result, Failure):
            raise AudioError(result.error)
        return result

    def caption_many(
        self,
        sounds: Iterable[Audio | tuple[ArrayLike, int]],
        *,
        rate_hz: int | None = None,
        progress: CountProgress | None = None,
        **options: Any,
    ) -> list[Timeline | Failure]:
        """Caption files and arrays in batches. One that cannot be read gives a `Failure` in its place.

        An array is at `rate_hz`, unless it comes as a pair of samples and rate. `options` are those of
        `caption`, except the times. `progress` is called with the number of sounds done, and the total.
        """
        if options.get("speech_model"):
            options["speech_model"] = os.fspath(options["speech_model"])
        request = Request.of(Options(**options))
        inputs = list_inputs(sounds, rate_hz)
        caption = partial(self.pipeline.run, request=request)
        return [
            result if isinstance(one, str) or isinstance(result, Failure) else replace(result, path=None)
            for result, one in zip(self._run_many(inputs, caption, request, progress), inputs, strict=True)
        ]

    def features(
        self,
        sounds: Iterable[Audio | tuple[ArrayLike, int]],
        *,
        rate_hz: int | None = None,
        progress: CountProgress | None = None,
    ) -> Features:
        """Each sound's embedding and its score for every class. The arguments are those of `caption_many`."""
        pipeline = self.pipeline
        inputs = list_inputs(sounds, rate_hz)
        results = self._run_many(inputs, pipeline.features, Request.of(Options()), progress)
        width = pipeline.model.tagger.embedding_width
        return Features.of(results, len(inputs), width, pipeline.tag_ids, pipeline.ontology)

    def caption_each(
        self,
        paths: Iterable[str],
        options: Options,
        progress: FileProgress = lambda *_: None,
        known_speech: KnownSpeech = lambda _: (),
        checkpoint_of: CheckpointOf = lambda _: None,
        *,
        attention: bool = True,
    ) -> Generator[Result, None, None]:
        """Each file's result, in order. A child process decodes them, so that none can crash the others.

        With speech off, segments are still divided around the lines that `known_speech` gives for a file.
        A file that is interrupted resumes from what `checkpoint_of` gives for it.
        Leaving out the words' `attention` saves a pass of the decoder.
        """
        request = Request.of(options, attention=attention)
        caption = partial(self.pipeline.run, request=request)
        rates_hz = self.pipeline.rates_hz(request)
        with closing(prefetch_groups(paths, rates_hz, options.track, self._group_size(options))) as groups:
            yield from caption_groups(
                groups, caption, progress, known_speech, workers=self._workers(), checkpoint_of=checkpoint_of
            )

    def _run_many(
        self,
        inputs: Sequence[Input],
        work: CaptionRecordings[Made],
        request: Request,
        progress: CountProgress | None,
    ) -> Iterator[Made | Failure]:
        options = request.options
        groups = group_inputs(
            inputs, self.pipeline.rates_hz(request), options.track, self._group_size(options)
        )
        results = caption_groups(groups, work, lambda *_: None, lambda _: (), workers=self._workers())
        with closing(groups), closing(results):
            for done, result in enumerate(results, start=1):
                if progress:
                    progress(done, len(inputs))
                yield result

    def _workers(self) -> int:
        return torch.get_num_threads() if self.placement.device == "cpu" else 1

    def _group_size(self, options: Options) -> int:
        return 1 if options.speech else self.pipeline.executor.batch_size


def _open(audio: Audio, rate_hz: int | None, track: int | None) -> AbstractContextManager[Stream]:
    from act_core.audio.files.opening import open_array, open_file  # a batch leaves FFmpeg to its child

    if isinstance(audio, str | os.PathLike):
        return open_file(audio, track)
    if rate_hz is None:
        advice = "; for a list of files, use caption_many" if isinstance(audio, list | tuple) else ""
        raise AudioError(f"an array needs its sample rate: pass rate_hz{advice}")
    if track not in (None, 1):
        raise AudioError(f"an array is one sound track, so there is no track {track}")
    return nullcontext(open_array(audio, rate_hz))
