"""The front door: a file or an array in, a Timeline out."""

import os
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from act_core.audio.source import open_array, open_file
from act_core.audio.stream import Stream
from act_core.devices import choose_placement
from act_core.engine import Engine
from act_core.errors import AudioError
from act_core.events import find_events
from act_core.evidence import Passage, Scores
from act_core.listening import Listening, Progress
from act_core.options import Options, Style
from act_core.store.catalogue import find_model
from act_core.store.folder import load_model
from act_core.timeline import SILENCE, Tag, Timeline

EMBEDDING_WIDTH = 256


class Captioner:
    """A loaded model. `model` is a name, a folder or a hub id; by default, the best one installed."""

    def __init__(
        self, model: str | os.PathLike[str] | None = None, *, device: str = "auto", precision: str = "auto"
    ) -> None:
        placement = choose_placement(device, precision)
        self.name, folder = find_model(model)
        self.engine = Engine(load_model(folder), placement)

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
        progress: Progress | None = None,
    ) -> Timeline:
        """Caption a file, or an array of samples at `rate_hz`, or the part of either between two times.

        `progress` is called with the seconds heard and the seconds in all (or None). Raising from it cancels.
        """
        options = Options(beam_size, max_words, top_tags, style)
        if start_s < 0:
            raise AudioError(f"start_s cannot be negative, and is {start_s}")
        if isinstance(audio, str | os.PathLike):
            with open_file(audio) as stream:
                return self._caption(stream, os.fspath(audio), start_s, end_s, options, progress)
        if rate_hz is None:
            raise AudioError("an array needs its sample rate: pass rate_hz")
        return self._caption(open_array(audio, rate_hz), None, start_s, end_s, options, progress)

    def tags(self, passage: Passage, count: int) -> tuple[Tag, ...]:
        classes = self.engine.model.classes
        scores = (
            np.array([c.label == SILENCE for c in classes], float)
            if passage.logits is None
            else passage.scores
        )
        best = np.argsort(-scores, kind="stable")[:count]
        return tuple(Tag(classes[index].label, classes[index].mid, float(scores[index])) for index in best)

    def _caption(
        self,
        stream: Stream,
        path: str | None,
        start_s: float,
        end_s: float | None,
        options: Options,
        progress: Progress | None,
    ) -> Timeline:
        notices = len(self.engine.notices)
        heard = Listening(self.engine, options, stream, progress or (lambda *_: None)).run(start_s, end_s)
        if heard is None:
            cause = (
                "no audio could be decoded from it" if stream.warnings else "it is empty: it has no samples"
            )
            region = "that part of it has no samples" if start_s or end_s is not None else None
            raise AudioError(f"{path or 'the array'}: {region or cause}")
        whole, (best, *others) = heard.whole, heard.captions
        rivals = sorted([*others, *self.engine.rivals(whole, options)], key=lambda other: other.score)
        distinct = {other.caption: other for other in rivals if other.caption != best.caption}
        others = sorted(distinct.values(), key=lambda other: -other.score)[: options.beam_size - 1]
        events = find_events(
            whole.track, self.engine.model.classes, start_s=start_s, end_s=start_s + heard.duration_s
        )
        warnings = [*stream.warnings, *self.engine.notices[notices:]]
        if not self.engine.model.writer.vocabulary.can_write(options.style):
            warnings.append(f"{self.name} never learnt to write labels, so this is its sentence")
        return Timeline(
            path=path,
            duration=heard.duration_s,
            model=self.name,
            caption=best.caption,
            uncertain=whole.uncertain,
            alternatives=tuple(others),
            tags=self.tags(whole, options.top_tags),
            segments=tuple(heard.segments),
            events=tuple(events),
            attention=tuple(
                replace(w, start=start_s + w.start)
                for w in self.engine.attend(whole, best.caption, options.style)
            ),
            warnings=tuple(warnings),
            embedding=None if whole.embedding is None else _shortened(whole.embedding),
        )


def _shortened(embedding: Scores) -> Scores:
    """A count sketch, which keeps angles nearly as they were in a fraction of the room."""
    bins, signs = _sketch(len(embedding))
    return np.bincount(bins, embedding * signs, EMBEDDING_WIDTH).astype(np.float32)


@cache
def _sketch(width: int) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    # Libraries store the result, and NumPy promises that this older generator will never change.
    random = np.random.RandomState(0)
    return random.permutation(width) % EMBEDDING_WIDTH, random.choice([-1, 1], width)
