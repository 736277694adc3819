"""Cut a recording at its pauses into passages that fit Whisper's window."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from act_core.audio.stream import Samples
from act_core.speech import RATE_HZ, WINDOW_S
from act_core.speech.voice import Span, find_voice

MARGIN_S = 0.3  # the detector is late for a soft beginning
UTTERANCE_PAUSE_S = 0.4  # after such a pause may come another speaker, or another language
PASSAGE_PAUSE_S = 4  # short calls are understood better together than alone
SEARCH_S = 120  # how much of a recording is searched for a voice at once

ReadWave = Callable[[float, float], Samples]  # from a start and an end time


@dataclass(frozen=True)
class Passage:
    """Audio, and where in it a voice may be. Times are the recording's."""

    wave: Samples
    start_s: float
    voice: Sequence[Span]

    @classmethod
    def find(cls, wave: Samples, start_s: float) -> "Passage | None":
        """The part of `wave` from its first voice to its last, if it has one."""
        whole = cls(wave, start_s, find_voice(wave, start_s))
        return whole.within(whole.span)

    @property
    def span(self) -> Span:
        return Span(self.start_s, self.start_s + len(self.wave) / RATE_HZ)

    @property
    def voice_span(self) -> Span:
        return Span(self.voice[0].start, self.voice[-1].end)

    @property
    def voiced_s(self) -> float:
        return sum(span.duration for span in self.voice)

    @property
    def pauses(self) -> list[Span]:
        return [Span(earlier.end, later.start) for earlier, later in pairwise(self.voice)]

    def within(self, bounds: Span) -> "Passage | None":
        """The voice inside `bounds`, if there is any, with a margin."""
        voice = [part for span in self.voice if (part := span.overlap(bounds)).duration > 0]
        if not voice:
            return None
        kept = Span(voice[0].start - MARGIN_S, voice[-1].end + MARGIN_S).overlap(bounds).overlap(self.span)
        first, last = (round((time_s - self.start_s) * RATE_HZ) for time_s in kept)
        return Passage(self.wave[first:last], kept.start, voice)

    def split(self, pauses: Sequence[Span]) -> list["Passage"]:
        cuts = [self.span.start, *(pause.middle for pause in pauses), self.span.end]
        return [part for start, end in pairwise(cuts) if (part := self.within(Span(start, end)))]

    def split_at_pauses(self, shortest_s: float) -> list["Passage"]:
        return self.split([pause for pause in self.pauses if pause.duration >= shortest_s])

    def utterances(self) -> list["Passage"]:
        return self.split_at_pauses(UTTERANCE_PAUSE_S)

    def halves(self) -> list["Passage"]:
        """Split at a long pause near the middle. The passage must have a pause."""

        def merit(pause: Span) -> float:
            return pause.duration * min(pause.start - self.span.start, self.span.end - pause.end)

        return self.split([max(self.pauses, key=merit)])


def find_passages(read: ReadWave, recording: Span, progress: Callable[[float], None]) -> Iterator[Passage]:
    """`progress` is called with the time that has been reached."""
    start_s = recording.start
    while True:
        progress(start_s)
        end_s = min(start_s + SEARCH_S, recording.end)
        is_last = end_s == recording.end
        found = Passage.find(read(start_s, end_s), start_s)
        runs = found.split_at_pauses(PASSAGE_PAUSE_S) if found else []
        passages = [passage for run in runs for passage in _fit_to_window(run)]

        next_start_s = end_s - MARGIN_S
        if not is_last and passages and passages[-1].span.end > end_s - PASSAGE_PAUSE_S:
            # The last passage may go on, so the next search takes it, unless it fills this one.
            fills_search = passages[-1].start_s < start_s + WINDOW_S
            next_start_s = end_s if fills_search else passages.pop().start_s
        for passage in passages:
            progress(passage.start_s)
            yield passage
        if is_last:
            return
        start_s = next_start_s


def _fit_to_window(passage: Passage) -> list[Passage]:
    """A voice that never pauses stays whole, and faster-whisper moves its window along it."""
    if passage.span.duration <= WINDOW_S or not passage.pauses:
        return [passage]
    return [part for half in passage.halves() for part in _fit_to_window(half)]
