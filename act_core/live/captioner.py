"""Live captions: one when the sound changes, and none while it continues, pauses, or soon comes back."""

from collections import deque
from dataclasses import dataclass, replace

from act_core.audio import level
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.audio.mono import MonoAudio
from act_core.captioning.spans import TaggedSpan
from act_core.live.alerts.scorer import SILENCE_DB, WINDOW_S, ScoredWindow
from act_core.live.events import Line
from act_core.options import Options
from act_core.pipeline import Pipeline
from act_core.speech.classes import speech_classes
from act_core.tagging.scores import ClassScores
from act_core.timeline import STEP_S, tells_of_speech

# From a change of sound until:
SURE_DELAY_S = 0.9  # a sure caption is shown
UNSURE_DELAY_S = 1.5  # any caption is shown
REVISION_DELAY_S = 3.2  # an unsure caption is revised

READING_TIME_S = 1.5  # a caption is shown for at least this long
MIN_SCORE = 0.2  # a sound with no tag this high gets no caption
SAME_SOUND_SIMILARITY = 0.6  # the cosine between two windows' scores
ALTERNATION_S = 8  # a sound that comes back within this long is not captioned again

# A sound has ended when the level has been `PAUSE_DB` lower for `MAX_PAUSE_S`.
PAUSE_DB = 10
MAX_PAUSE_S = 3.0
STEADY_DB = 3  # noise whose level moves less than this has not changed, whatever its tags do
STEADY_STEPS = 3
NOISE_FLOOR_S = 10  # the floor is the lowest peak within this long

MAX_GAIN_DB = 40
GAIN_RISE_DB = 2.5  # for each step, so that a room's noise is not amplified into an event as a sound ends


@dataclass
class _CaptionedSound:
    line: Line
    scores: ClassScores  # of an alert window, to compare with later ones
    peak_db: float
    last_heard_s: float
    may_be_revised: bool


class LiveCaptioner:
    def __init__(self, pipeline: Pipeline, options: Options) -> None:
        self._pipeline = pipeline
        self._options = options
        self._speech_classes = speech_classes(pipeline.ontology)
        self.omits_speech = False  # set while the words themselves are shown
        self._sounds = deque[_CaptionedSound](maxlen=4)  # the last is the one that is shown
        self._step_peaks_db = deque[float](maxlen=round(NOISE_FLOOR_S / STEP_S))
        self._gain_db: float = MAX_GAIN_DB
        self._change_s: float | None = None  # when a sound began that has no caption yet
        self._last_loud_s = -MAX_PAUSE_S
        self._last_shown_s = -READING_TIME_S

    def update(self, ring: RingBuffer, window: ScoredWindow, *, last: bool = False) -> Line | None:
        """Take the next window, and return a new or revised caption if one is due."""
        now_s = window.end_s
        step = ring.read(round((now_s - STEP_S) * ring.rate_hz), round(now_s * ring.rate_hz))
        self._step_peaks_db.append(level.peak_db(step))
        self._gain_db = min(MAX_GAIN_DB, self._gain_db + GAIN_RISE_DB)
        is_pause = self._is_pause()
        if not is_pause:
            self._last_loud_s = now_s

        if self._change_s is None:
            if self._sound_continues(window, is_pause=is_pause):
                return self._revise(ring, now_s)
            self._change_s = now_s - (WINDOW_S if is_pause else STEP_S)

        waited_s = now_s - self._change_s
        too_soon = waited_s < SURE_DELAY_S or now_s - self._last_shown_s < READING_TIME_S
        if too_soon and not last:
            return None
        span = self._tag(ring, self._change_s, now_s)
        if span.uncertain and waited_s < UNSURE_DELAY_S and not last:
            return None
        start_s = max(0, self._change_s)
        self._change_s = None
        return self._caption_new_sound(span, window, start_s)

    def _is_pause(self) -> bool:
        """Whether the latest step is near the noise floor, and well below the sound that is shown."""
        limit_db = min(self._step_peaks_db) + 2 * STEADY_DB
        if self._sounds:
            limit_db = min(limit_db, self._sounds[-1].peak_db - PAUSE_DB)
        return self._step_peaks_db[-1] < max(SILENCE_DB, limit_db)

    def _sound_continues(self, window: ScoredWindow, *, is_pause: bool) -> bool:
        now_s = window.end_s
        if not self._sounds:
            return now_s < STEP_S
        shown = self._sounds[-1]
        if is_pause:
            return shown.line.is_silence or now_s - self._last_loud_s < MAX_PAUSE_S
        if shown.line.is_silence:
            return False

        is_unidentified = not shown.line.text or shown.line.uncertain
        is_steady = all(abs(db - shown.peak_db) < STEADY_DB for db in self._latest_peaks_db(STEADY_STEPS))
        if is_unidentified and is_steady:
            return True
        for sound in self._ongoing_sounds(now_s):
            is_similar = sound.scores.similarity(window.scores) >= SAME_SOUND_SIMILARITY
            # A sound far louder than the one that it resembles has only just begun.
            is_far_louder = self._step_peaks_db[-1] >= sound.peak_db + 2 * PAUSE_DB
            if is_similar and not is_far_louder:
                sound.last_heard_s = now_s
                return True
        return False

    def _latest_peaks_db(self, steps: int) -> list[float]:
        return list(self._step_peaks_db)[-steps:]

    def _ongoing_sounds(self, now_s: float) -> list[_CaptionedSound]:
        """The sound that is shown and, while that is still heard, those that alternate with it."""
        if not self._sounds:
            return []
        *earlier, shown = self._sounds
        if not shown.line.text or shown.line.is_silence or now_s - shown.last_heard_s >= MAX_PAUSE_S:
            return [shown]
        recent = [sound for sound in earlier if now_s - sound.last_heard_s < ALTERNATION_S]
        return [shown, *(sound for sound in recent if sound.line.text)]

    def _tag(self, ring: RingBuffer, start_s: float, end_s: float) -> TaggedSpan:
        """Tag at least `WINDOW_S` and at most `REVISION_DELAY_S` of sound."""
        start_s = min(start_s, end_s - WINDOW_S)
        start_s = max(0, start_s, end_s - REVISION_DELAY_S)
        taggers = self._pipeline.taggers
        audio = ring.audio(start_s, end_s, taggers.rates_hz)
        peak_db = level.peak_db(audio.at(taggers.rates_hz[0]))
        self._gain_db = min(self._gain_db, level.TARGET_DB - peak_db)
        if peak_db < SILENCE_DB:
            audio = MonoAudio({rate_hz: 0 * wave for rate_hz, wave in audio.waves.items()})
        [tags] = taggers.tag([audio], max_gain_db=self._gain_db)
        if self.omits_speech:
            without_speech = TaggedSpan.of(replace(tags, scores=tags.scores.without(self._speech_classes)))
            if not without_speech.uncertain:
                return without_speech
        return TaggedSpan.of(tags)

    def _caption(self, span: TaggedSpan) -> str:
        """Empty if the tags are too weak."""
        if span.scores.max() < MIN_SCORE and not span.is_silent:
            return ""
        return self._pipeline.generator.best_caption(span, self._options)

    def _caption_new_sound(self, span: TaggedSpan, window: ScoredWindow, start_s: float) -> Line | None:
        now_s = window.end_s
        caption = self._caption(span)
        steps = max(1, round((now_s - start_s) / STEP_S))
        sound_peak_db = max(self._latest_peaks_db(steps))
        for sound in self._ongoing_sounds(now_s):
            if self._says_the_same(sound.line.text, caption):
                sound.scores = window.scores
                sound.peak_db = sound_peak_db
                sound.last_heard_s = now_s
                return None

        if self._sounds and self._sounds[-1].line.is_silence:
            self._sounds.clear()
        line = Line("sound", caption, start_s, now_s, uncertain=span.uncertain)
        self._sounds.append(
            _CaptionedSound(line, window.scores, sound_peak_db, now_s, may_be_revised=line.uncertain)
        )
        if caption and not line.is_silence:
            self._last_shown_s = now_s
        return line  # even with no text, which clears a caption that no longer describes the sound

    def _says_the_same(self, caption: str, other: str) -> bool:
        if caption == other:
            return True
        return self.omits_speech and tells_of_speech(caption) and tells_of_speech(other)

    def _revise(self, ring: RingBuffer, now_s: float) -> Line | None:
        """Caption an unsure sound once more, when more of it has been heard."""
        if not self._sounds:
            return None
        shown = self._sounds[-1]
        if not shown.may_be_revised or now_s - shown.line.start < REVISION_DELAY_S:
            return None
        shown.may_be_revised = False
        span = self._tag(ring, shown.line.start, now_s)
        if span.uncertain or span.is_silent:
            return None
        caption = self._caption(span)
        if not caption:
            return None
        shown.line = replace(shown.line, text=caption, end=now_s, uncertain=False)
        self._last_shown_s = now_s
        return shown.line
