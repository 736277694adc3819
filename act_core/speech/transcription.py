"""A voice of any length, through Whisper's windows of 30 s, with no word lost or doubled between them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from difflib import SequenceMatcher
from itertools import pairwise

import numpy as np

from act_core.audio.stream import Samples
from act_core.options import Options
from act_core.speech import RATE_HZ
from act_core.speech.voice import Span, find_voice, joined
from act_core.speech.whisper import WINDOW_S, Whisper, Word

APART_S = 1.2  # after such a pause may come another speaker, or another language
MARGIN_S = 0.25  # the detector is late for a soft beginning
LEAST_PAUSE_S, EARLIEST_CUT_S = 0.12, 10
OVERLAP_S = 5
UNHEARD_S = 1.0  # so much voice after the last word means that Whisper stopped short


class Transcriber:
    def __init__(self, whisper: Whisper, options: Options, *, hurried: bool = False) -> None:
        self._whisper, self._options, self._hurried = whisper, options, hurried
        self.language: str | None = None  # the last that was heard

    def hear(self, wave: Samples, voice: Sequence[Span], part: Span, origin_s: float) -> list[Word]:
        """The words in a `part` of a wave that begins at `origin_s`."""
        words = self._whisper.words(
            _cut(wave, part),
            [Span(span.start - part.start, span.end - part.start) for span in voice],
            language=self._options.language,
            translate=self._options.translate,
            expected=self.language,
            hurried=self._hurried,
        )
        shift_s = origin_s + part.start
        return [word._replace(start=word.start + shift_s, end=word.end + shift_s) for word in words]

    def odds(self, wave: Samples, part: Span) -> Callable[[str], float]:
        """One word says little of its language, so unless one was chosen, English is tried too."""
        chosen = self._options.language
        return self._whisper.odds(_cut(wave, part), {chosen} if chosen else {self.language or "en", "en"})

    def follow(
        self, blocks: Iterable[Samples], origin_s: float, progress: Callable[[float], None]
    ) -> Iterator[Word]:
        """A window ends in a pause if it can. If not, the next overlaps it, and their words are stitched."""
        held, remaining, unsettled = np.zeros(0, np.float32), iter(blocks), list[Word]()
        while True:
            while len(held) <= WINDOW_S * RATE_HZ and (block := next(remaining, None)) is not None:
                held = np.concatenate([held, block])
            wave, goes_on = held[: WINDOW_S * RATE_HZ], len(held) > WINDOW_S * RATE_HZ
            progress(origin_s)
            if not (voice := find_voice(wave)) and not goes_on:
                break
            part, done_s = _next_window(voice, len(wave) / RATE_HZ, goes_on)
            words = []
            if part:
                words = stitch(unsettled, self.hear(wave, voice, part, origin_s))
                self.language = words[-1].language if words else self.language
                if words:
                    done_s = _unless_stopped_short(done_s, words[-1].end - origin_s, voice, part)
            origin_s, held = origin_s + done_s, held[round(done_s * RATE_HZ) :]
            overlapped = part is not None and done_s == part.end - OVERLAP_S
            pending = words or unsettled
            unsettled = [word for word in pending if overlapped and word.start >= origin_s]
            yield from pending[: len(pending) - len(unsettled)]
        yield from unsettled


def _cut(wave: Samples, part: Span) -> Samples:
    return wave[round(part.start * RATE_HZ) : round(part.end * RATE_HZ)]


def _next_window(voice: list[Span], length_s: float, goes_on: bool) -> tuple[Span | None, float]:
    """The part to transcribe now, if any, and the time up to which all is then done."""
    if not voice:
        return None, length_s - 2 * MARGIN_S
    start_s, end_s = joined(voice, APART_S)[0]
    start_s = max(0, start_s - MARGIN_S)
    if not goes_on or end_s < length_s - APART_S:
        return Span(start_s, min(length_s, end_s + MARGIN_S)), min(length_s, end_s + MARGIN_S)
    if start_s > 1:
        return None, start_s
    pauses = [
        Span(a.end, b.start)
        for a, b in pairwise([*voice, Span(length_s, length_s)])
        if a.end > EARLIEST_CUT_S
    ]
    pause = max(pauses, key=lambda span: span.end - span.start + span.end / 200, default=Span(0, 0))
    if pause.end - pause.start >= LEAST_PAUSE_S:
        return Span(start_s, sum(pause) / 2), sum(pause) / 2
    return Span(start_s, length_s), length_s - OVERLAP_S


def _unless_stopped_short(done_s: float, last_word_s: float, voice: Sequence[Span], part: Span) -> float:
    unheard_s = sum(max(0, min(span.end, part.end) - max(span.start, last_word_s)) for span in voice)
    stopped = unheard_s > UNHEARD_S and last_word_s > part.start + MARGIN_S
    return min(last_word_s, done_s) if stopped else done_s


def stitch(earlier: Sequence[Word], later: Sequence[Word]) -> list[Word]:
    """Two hearings of an overlap. Each is poor at its cut edge, so they meet where they agree."""
    if not earlier or not later:
        return [*earlier, *later]
    shared = [word for word in later if word.start < earlier[-1].end + 1]
    matcher = SequenceMatcher(None, [*map(plain, earlier)], [*map(plain, shared)], autojunk=False)
    runs = [
        (size, old + size // 2, new + size // 2)
        for old, new, size in matcher.get_matching_blocks()
        if size and abs(earlier[old + size // 2].end - shared[new + size // 2].end) < 1
    ]
    if runs:
        _, old, new = max(runs)
        return [*earlier[:old], *later[new:]]
    middle_s = (earlier[0].start + earlier[-1].end) / 2
    return [*(w for w in earlier if w.end <= middle_s), *(w for w in later if w.end > middle_s)]


def plain(word: Word) -> str:
    return "".join(filter(str.isalnum, word.text.casefold()))
