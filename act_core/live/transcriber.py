"""Live speech. The unfinished utterance is transcribed again as it grows, and becomes final at a pause."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise
from typing import NamedTuple

from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.formats.line_breaks import ends_sentence
from act_core.live.alerts.words import WordAlerts
from act_core.live.events import Line
from act_core.speech import RATE_HZ
from act_core.speech.lines import as_line
from act_core.speech.passages import Passage
from act_core.speech.speakers import SpeakerTracker
from act_core.speech.transcription import Transcriber
from act_core.speech.voice import Clarity, Span, clarity_of
from act_core.speech.whisper import Word

PASS_INTERVAL_S = 0.6
LEAD_S = 0.8  # of audio without a voice is searched again, since a word may be beginning in it
FINAL_PAUSE_S = 0.5  # ends an utterance
FIRST_PASS_S = 0.9  # of an utterance is awaited, since Whisper invents the rest of half a word
EDGE_S = 0.2  # a word that ends this near the present may be cut off
CHANGEABLE_S = 1  # Whisper may yet change the words of the last second
CUT_AT_PAUSE_S = 6  # an utterance this long is cut at any pause,
CUT_AT_WORD_S = 11  # and one this long at any word
CALL_S = 1.5  # so brief an utterance may be a name on its own
STALE_S = 20  # audio that has waited this long is skipped


class _Cut(NamedTuple):
    """A place to end a line. The fields are in order of importance."""

    is_at_pause: bool
    ends_sentence: bool
    word_count: int
    time_s: float


class LiveTranscriber:
    def __init__(
        self,
        transcriber: Transcriber,
        ring: RingBuffer,
        alerts: WordAlerts,
        speakers: SpeakerTracker | None = None,
    ) -> None:
        self._speakers = speakers
        self._transcriber = transcriber
        self._ring = ring
        self._alerts = alerts
        self._final_s = 0.0  # all words before this time are final
        self._last_pass_s = 0.0
        self._partial: Line | None = None

    @property
    def behind_s(self) -> float:
        """How much sound has arrived since the last pass began. It grows during a slow pass too."""
        return self._ring.now_s - self._last_pass_s

    def step(self, *, last: bool = False) -> bool:
        """Transcribe what has arrived, and return whether there was enough to. `last` ends the utterance."""
        now_s = self._ring.now_s
        if now_s <= self._final_s or (not last and now_s - self._last_pass_s < PASS_INTERVAL_S):
            return False
        self._last_pass_s = now_s
        if now_s - self._final_s > STALE_S:
            self._skip_to(now_s - CUT_AT_PAUSE_S)

        passage = self._find_passage(now_s)
        if passage is None:
            self._make_final(now_s if last else max(self._final_s, now_s - LEAD_S))
        elif last or now_s - passage.voice_span.end > FINAL_PAUSE_S:
            self._finish(passage)
        else:
            self._continue(passage, now_s)
        return True

    def _find_passage(self, end_s: float) -> Passage | None:
        return Passage.find(self._ring.wave(self._final_s, end_s, RATE_HZ), self._final_s)

    def _finish(self, passage: Passage) -> None:
        self._show_final(self._transcriber.transcribe(passage))
        if passage.voice_span.duration < CALL_S:
            self._alerts.check_short_utterance(self._transcriber.text_scorer(passage), *passage.voice_span)
        self._make_final(passage.span.end)

    def _continue(self, passage: Passage, now_s: float) -> None:
        length_s = now_s - passage.voice_span.start
        # What may be only a noise is not worth a pass until it ends, or has gone on for a while.
        is_speech = clarity_of(passage.wave) is Clarity.CLEAR
        is_due = length_s >= (FIRST_PASS_S if is_speech else CUT_AT_PAUSE_S)
        if not (is_due or self._partial):
            return
        heard = self._transcriber.transcribe(passage)
        words = [word for word in heard if word.end < now_s - EDGE_S]
        if cut := _best_cut(words, passage.pauses, now_s, length_s):
            self._show_final(words[: cut.word_count])
            self._make_final(cut.time_s)
            words = words[cut.word_count :]
        elif length_s > (CUT_AT_WORD_S if heard else CUT_AT_PAUSE_S):
            self._show_final(heard)
            self._make_final(passage.span.end)
            return
        if words:
            self._show(words, final=False)

    def _show_final(self, words: Sequence[Word]) -> None:
        """A change of language or of speaker starts a new line."""
        if self._speakers:
            words = self._speakers.label(words, partial(self._ring.wave, rate_hz=RATE_HZ))
        for _, run in groupby(words, key=lambda word: (word.language, word.speaker)):
            self._show(list(run), final=True)

    def _show(self, words: Sequence[Word], *, final: bool) -> None:
        said = as_line(words)
        line = Line(
            "speech",
            said.text,
            said.start,
            said.end,
            final=final,
            language=said.language,
            speaker=said.speaker,
        )
        if self._partial:
            line = replace(line, id=self._partial.id, time=self._partial.time)
        self._partial = None if final else line
        self._alerts.report_line(line)

    def _make_final(self, until_s: float) -> None:
        """Words that were shown stay, even if the last pass made nothing of them."""
        if self._partial:
            self._alerts.report_line(replace(self._partial, final=True))
        self._partial = None
        self._final_s = until_s

    def _skip_to(self, time_s: float) -> None:
        skipped = Span(self._partial.end if self._partial else self._final_s, time_s)
        had_voice = self._find_passage(time_s) is not None
        self._make_final(time_s)
        if had_voice:
            text = f"{skipped.duration:.0f} s of speech were skipped to keep up"
            self._alerts.report_line(Line("notice", text, *skipped))


def _best_cut(words: Sequence[Word], pauses: Sequence[Span], now_s: float, length_s: float) -> _Cut | None:
    cuts = []
    for count, (word, following) in enumerate(pairwise(words), start=1):
        if word.end >= now_s - CHANGEABLE_S:
            break
        pause = _pause_between(word, following, pauses)
        is_natural = pause is not None and (ends_sentence(word.text) or length_s > CUT_AT_PAUSE_S)
        if is_natural or length_s > CUT_AT_WORD_S:
            gap = pause or Span(word.end, following.start)
            cuts.append(_Cut(pause is not None, ends_sentence(word.text), count, gap.middle))
    return max(cuts, default=None)


def _pause_between(word: Word, following: Word, pauses: Sequence[Span]) -> Span | None:
    for pause in pauses:
        if word.end - EDGE_S <= pause.middle <= following.start + EDGE_S:
            return pause if word.start < pause.start and pause.end < following.end else None
    return None
