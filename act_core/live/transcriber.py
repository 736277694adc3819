"""Live speech: the unsettled stretch is transcribed again as it grows, and settles at a pause."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.live.events import Line
from act_core.live.alerts.words import WordAlerts
from act_core.speech import RATE_HZ
from act_core.speech.lines import as_line, ends_sentence
from act_core.speech.transcription import MARGIN_S, Transcriber
from act_core.speech.voice import Span, find_voice
from act_core.speech.whisper import Word

LEAD_S, TRAIL_S = 2.0, 1.3  # round a glance that held speech
FINISHED_S = 0.5  # of silence ends an utterance
LEAST_NEW_S = 0.6  # between two passes
LEAST_VOICE_S = 0.9  # before the first, since Whisper makes much of half a word
EDGE_S = 0.2  # a word that ends this near the present may be cut off
LONG_S, LONGEST_S = 6, 11  # then it settles at any pause; and then at any word
CALL_S = 1.5  # so brief an utterance may be a name on its own
STALE_S = 20


class LiveTranscriber:
    """`notice` is for the live thread, and `step` for the speech thread."""

    def __init__(self, transcriber: Transcriber, ring: RingBuffer, alerts: WordAlerts) -> None:
        self._transcriber, self._ring = transcriber, ring
        self._report, self._weigh = alerts.report_line, alerts.check_short_utterance
        self._tagged = Span(0, 0)  # the latest stretch that is tagged as speech
        self._from_s = self._passed_s = 0.0  # settled up to; last transcribed up to
        self._partial: Line | None = None
        self.behind_s = 0.0

    def notice(self, end_s: float) -> None:
        idle = self._from_s >= self._tagged.end
        self._tagged = Span(end_s - LEAD_S if idle else self._tagged.start, end_s + TRAIL_S)

    def step(self, *, last: bool = False) -> bool:
        """Whether there was anything to do."""
        (start_s, until_s), now_s = self._tagged, self._ring.now_s
        self._from_s = max(self._from_s, start_s)
        end_s, closed = min(now_s, until_s), last or now_s >= until_s
        if end_s <= self._from_s or (not closed and end_s - self._passed_s < LEAST_NEW_S):
            self.behind_s = 0
            return False
        if now_s - self._from_s > STALE_S:
            self._skip_to(min(end_s, now_s - LONG_S))
            return True
        wave, self._passed_s = self._ring.wave(self._from_s, end_s, RATE_HZ), end_s
        length_s = end_s - self._from_s
        if not (voice := find_voice(wave)):
            self._settle(end_s if closed else max(self._from_s, end_s - 2 * MARGIN_S))
            return True
        finished = closed or voice[-1].end < length_s - FINISHED_S
        if finished or self._partial or length_s - voice[0].start >= LEAST_VOICE_S:
            part = Span(max(0, voice[0].start - MARGIN_S), min(length_s, voice[-1].end + MARGIN_S))
            words = self._transcriber.hear(wave, voice, part, self._from_s)
            if finished:
                self._show(words, final=True)
                if voice[-1].end - voice[0].start < CALL_S:
                    odds = self._transcriber.odds(wave, part)
                    self._weigh(odds, self._from_s + voice[0].start, self._from_s + voice[-1].end)
                self._settle(end_s if closed else self._from_s + part.end)
            else:
                self._go_on([word for word in words if word.end < end_s - EDGE_S], voice, end_s)
            self.behind_s = self._ring.now_s - now_s
        return True

    def _go_on(self, words: Sequence[Word], voice: Sequence[Span], end_s: float) -> None:
        pauses = [Span(self._from_s + a.end, self._from_s + b.start) for a, b in pairwise(voice)]
        if cut := _where_to_settle(words, pauses, end_s, end_s - self._from_s):
            count, at_s = cut
            self._show(words[:count], final=True)
            self._settle(at_s)
            words = words[count:]
        if words:
            self._show(words, final=False)

    def _show(self, words: Sequence[Word], *, final: bool) -> None:
        if words:
            said = as_line(words)
            line = Line("speech", said.text, said.start, said.end, final=final, language=said.language)
            line = replace(line, id=self._partial.id, time=self._partial.time) if self._partial else line
            self._partial = None if final else line
            self._transcriber.language = said.language if final else self._transcriber.language
            self._report(line)

    def _settle(self, at_s: float) -> None:
        """Words that were shown stay, even if the last pass made nothing of them."""
        if self._partial:
            self._report(replace(self._partial, final=True))
        self._from_s, self._partial = at_s, None

    def _skip_to(self, at_s: float) -> None:
        lost_s = at_s - (self._partial.end if self._partial else self._from_s)
        self._settle(at_s)
        self._report(Line("notice", f"{lost_s:.0f} s of speech were skipped to keep up", at_s - lost_s, at_s))


def _where_to_settle(
    words: Sequence[Word], pauses: Sequence[Span], end_s: float, length_s: float
) -> tuple[int, float] | None:
    """How many words, and the time after them. Whisper may yet change its mind about the last second."""
    choices = []
    for count, (word, following) in enumerate(pairwise(words), start=1):
        pause = next((p for p in pauses if word.end - EDGE_S <= sum(p) / 2 <= following.start + EDGE_S), None)
        pause = pause if pause and word.start < pause.start and pause.end < following.end else None
        ripe = (pause and (ends_sentence(word) or length_s > LONG_S)) or length_s > LONGEST_S
        if ripe and word.end < end_s - 1:
            at_s = sum(pause) / 2 if pause else (word.end + following.start) / 2
            choices.append((bool(pause), ends_sentence(word), count, at_s))
    return max(choices)[2:] if choices else None
