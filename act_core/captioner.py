"""The front door: a file or an array in, a Timeline out."""

import os
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray

from act_core.audio.files.opening import open_array, open_file
from act_core.captioning.batches import FileProgress, caption_files
from act_core.captioning.engine import Engine
from act_core.captioning.events import find_events
from act_core.captioning.evidence import Passage, Scores, best_tags
from act_core.captioning.listening import Heard, Progress, Recording, listen
from act_core.errors import AudioError
from act_core.model_store.catalogue import find_model
from act_core.model_store.folder import load_model
from act_core.options import ModelChoice, Options, Style
from act_core.runtime.placement import Placement, choose_placement, settle_precision
from act_core.speech.dictation import TAGGING_SHARE, Dictation, with_whisper_found
from act_core.timeline import SILENCE, Alternative, Failure, Result, Speech, Tag, Timeline

EMBEDDING_WIDTH = 256
LANE_FILES = 8


class Captioner:
    """A loaded model. `model` is a name, a folder or a hub id; by default, the best one installed."""

    def __init__(
        self, model: str | os.PathLike[str] | None = None, *, device: str = "auto", precision: str = "auto"
    ) -> None:
        placement = choose_placement(device, precision)
        self.name, folder = find_model(model)
        network = load_model(folder)
        self.engine = Engine(network, settle_precision(placement, precision, network.config))
        self._dictation = Dictation(self.engine, precision)
        is_folder = model is not None and folder == Path(model)
        self.choice = ModelChoice(str(folder.resolve()) if is_folder else self.name, device, precision)

    @property
    def placement(self) -> Placement:
        """Where the model runs now. Running out of GPU memory can change it."""
        return self.engine.placement

    def caption(
        self,
        audio: str | os.PathLike[str] | ArrayLike,
        *,
        rate_hz: int | None = None,
        start_s: float = 0,
        end_s: float | None = None,
        beam_size: int = Options.beam_size,
        max_words: int = Options.max_words,
        top_tags: int = Options.top_tags,
        style: Style = Options.style,
        speech: bool = False,
        speech_model: str | os.PathLike[str] | None = None,
        language: str | None = None,
        translate: bool = False,
        progress: Progress | None = None,
    ) -> Timeline:
        """Caption a file, or an array of samples at `rate_hz`, or the part of either between two times.

        `progress` is called with the seconds heard and the seconds in all (or None). Raising from it cancels.
        """
        speech_model = None if speech_model is None else os.fspath(speech_model)
        options = Options(beam_size, max_words, top_tags, style, speech, speech_model, language, translate)
        if start_s < 0:
            raise AudioError(f"start_s cannot be negative, and is {start_s}")
        options = with_whisper_found(options)
        recording = partial(Recording, progress=progress or (lambda *_: None), start_s=start_s, end_s=end_s)
        if isinstance(audio, str | os.PathLike):
            with open_file(audio) as stream:
                [result] = self._caption([recording(stream, os.fspath(audio))], options)
        elif rate_hz is None:
            raise AudioError("an array needs its sample rate: pass rate_hz")
        else:
            [result] = self._caption([recording(open_array(audio, rate_hz), None)], options)
        if isinstance(result, Failure):
            raise AudioError(result.error)
        return result

    def caption_each(
        self, paths: Iterable[str], options: Options, progress: FileProgress = lambda *_: None
    ) -> Generator[Result, None, None]:
        """In order, in shared batches. A child process decodes them, so none can bring the others down."""
        on_cpu, rate_hz = self.engine.placement.device == "cpu", self.engine.model.tagger.rate_hz
        lanes = torch.get_num_threads() if on_cpu else 1
        most = 1 if options.speech else LANE_FILES if lanes > 1 else self.engine.batch_size
        caption = partial(self._caption, options=with_whisper_found(options))
        return caption_files(paths, caption, progress, rate_hz=rate_hz, most=most, lanes=lanes)

    def _caption(self, recordings: Sequence[Recording], options: Options) -> Iterator[Result]:
        notices = len(self.engine.notices)
        tagged = [_slowed(recording) for recording in recordings] if options.speech else recordings
        found = listen(tagged, self.engine, options)
        rivals = iter(self.engine.rivals([heard.whole for heard in found if heard], options))
        for recording, heard in zip(recordings, found, strict=True):
            yield (
                self._timeline(recording, heard, next(rivals), options, notices)
                if heard
                else _empty(recording)
            )

    def _timeline(
        self, recording: Recording, heard: Heard, rivals: list[Alternative], options: Options, notices: int
    ) -> Timeline:
        whole, (best, *others), start_s = heard.whole, heard.captions, recording.start_s
        ranked = sorted([*others, *rivals], key=lambda other: other.score)
        distinct = {other.caption: other for other in ranked if other.caption != best.caption}
        others = sorted(distinct.values(), key=lambda other: -other.score)[: options.beam_size - 1]
        events = find_events(
            whole.track, self.engine.model.classes, start_s=start_s, end_s=start_s + heard.duration_s
        )
        segments, speech = heard.segments, list[Speech]()
        if options.speech:
            segments, speech = self._dictation.take(recording, heard, options)
        warnings = [*recording.stream.warnings, *self.engine.notices[notices:]]
        if not self.engine.model.writer.vocabulary.can_write(options.style):
            warnings.append(f"{self.name} never learnt to write labels, so this is its sentence")
        return Timeline(
            path=recording.path,
            duration=heard.duration_s,
            model=self.name,
            caption=best.caption,
            uncertain=whole.uncertain,
            alternatives=tuple(others),
            tags=self._tags(whole, options.top_tags),
            segments=tuple(segments),
            events=tuple(events),
            speech=tuple(speech),
            attention=tuple(
                replace(w, start=start_s + w.start)
                for w in self.engine.attend(whole, best.caption, options.style)
            ),
            warnings=tuple(warnings),
            embedding=None if whole.embedding is None else _shortened(whole.embedding),
        )

    def _tags(self, passage: Passage, count: int) -> tuple[Tag, ...]:
        classes = self.engine.model.classes
        silence = np.array([sound.label == SILENCE for sound in classes], np.float32)
        return best_tags(silence if passage.logits is None else passage.scores, classes, count)


def _slowed(recording: Recording) -> Recording:
    """Tagging is only the start of the work, when speech is transcribed too."""
    return replace(
        recording, progress=lambda heard_s, all_s: recording.progress(TAGGING_SHARE * heard_s, all_s)
    )


def _empty(recording: Recording) -> Failure:
    cause = (
        "no audio could be decoded from it" if recording.stream.warnings else "it is empty: it has no samples"
    )
    region = "that part of it has no samples" if recording.start_s or recording.end_s is not None else None
    return Failure(recording.path or "", f"{recording.path or 'the array'}: {region or cause}")


def _shortened(embedding: Scores) -> Scores:
    """A count sketch, which keeps angles nearly as they were in a fraction of the room."""
    bins, signs = _sketch(len(embedding))
    return np.bincount(bins, embedding * signs, EMBEDDING_WIDTH).astype(np.float32)


@cache
def _sketch(width: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    # Libraries store the result, and NumPy promises that this older generator will never change.
    random = np.random.RandomState(0)
    return random.permutation(width) % EMBEDDING_WIDTH, random.choice([-1, 1], width)
