"""Calm captions: one when the sound changes, and none while it goes on, pauses, or comes back at once."""

from collections import deque
from dataclasses import dataclass, replace

from act_core.audio import level
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.audio.mono import MonoAudio
from act_core.captioning.spans import TaggedSpan
from act_core.live.alerts.scorer import QUIET_ROOM_DB, WINDOW_S, Glance
from act_core.live.events import Line
from act_core.options import Options
from act_core.pipeline import Pipeline
from act_core.speech.gate import speech_classes
from act_core.tagging.scores import ClassScores
from act_core.timeline import STEP_S, SURE_SCORE, tells_of_speech

SAME_SOUND = 0.6
FIRST_LOOK_S, LAST_LOOK_S = 0.9, 1.5  # after a change: a sure caption is told at the first, any at the last
SECOND_LOOK_S = 3.2  # an unsure caption is then put right, in its place
READ_S = 1.5  # no caption is followed sooner than this
LULL_S, LULL_DB = 3.0, 10  # a sound is over when the room has been this much quieter for so long
STEADY_DB = 3  # noise whose level moves less than this has not changed, whatever the tagger guesses
RECENT_S = 8
LEAST_SCORE = 0.2
MAX_GAIN_DB, GAIN_RISE_DB = 40, 2.5  # a turn, so that the room does not swell into an event as a sound ends


@dataclass
class _Told:
    line: Line
    glance: ClassScores  # what the glances made of it
    peak_db: float
    heard_s: float  # when it was last heard
    settled: bool


class LiveCaptioner:
    def __init__(self, pipeline: Pipeline, options: Options) -> None:
        self._pipeline, self._options = pipeline, options
        self._unspoken = speech_classes(pipeline.ontology)
        self.leaves_out_speech = False  # while the words themselves are shown
        self._told = deque[_Told](maxlen=4)
        self._peaks_db = deque[float](maxlen=round(10 / STEP_S))
        self._gain_db: float = MAX_GAIN_DB
        self._changed_s: float | None = None
        self._loud_s = self._shown_s = -LULL_S

    def follow(self, ring: RingBuffer, glance: Glance, *, last: bool = False) -> Line | None:
        now_s = glance.end_s
        step = ring.read(round((now_s - STEP_S) * ring.rate_hz), round(now_s * ring.rate_hz))
        self._peaks_db.append(peak_db := level.peak_db(step))
        self._gain_db = min(MAX_GAIN_DB, self._gain_db + GAIN_RISE_DB)
        in_lull = self._is_lull(peak_db)
        self._loud_s = self._loud_s if in_lull else now_s
        if self._changed_s is None and not self._goes_on(glance, peak_db, in_lull):
            self._changed_s = now_s - (WINDOW_S if in_lull else STEP_S)
        if self._changed_s is None:
            return self._look_again(ring, glance)
        waited_s = now_s - self._changed_s
        if not last and (waited_s < FIRST_LOOK_S or now_s - self._shown_s < READ_S):
            return None
        passage = self._hear(ring, self._changed_s, now_s)
        if passage.uncertain and waited_s < LAST_LOOK_S and not last:
            return None
        start_s, self._changed_s = max(0, self._changed_s), None
        return self._tell(passage, glance, start_s)

    def _is_lull(self, peak_db: float) -> bool:
        near_floor = peak_db < max(QUIET_ROOM_DB, min(self._peaks_db) + 2 * STEADY_DB)
        return near_floor and (
            not self._told or peak_db < max(QUIET_ROOM_DB, self._told[-1].peak_db - LULL_DB)
        )

    def _goes_on(self, glance: Glance, peak_db: float, in_lull: bool) -> bool:
        if not self._told:
            return glance.end_s < STEP_S
        now_s, current = glance.end_s, self._told[-1]
        if in_lull:
            return current.line.is_silence or now_s - self._loud_s < LULL_S
        if current.line.is_silence:
            return False
        steady = not current.line.text or current.line.uncertain
        if steady and all(abs(db - current.peak_db) < STEADY_DB for db in list(self._peaks_db)[-3:]):
            return True
        for told in self._in_play(now_s):
            # A sound far louder than the one that it resembles has only just begun.
            if (
                told.glance.similarity(glance.hearing.scores) >= SAME_SOUND
                and peak_db < told.peak_db + 2 * LULL_DB
            ):
                told.heard_s = now_s
                return True
        return False

    def _in_play(self, now_s: float) -> list[_Told]:
        """The sound that is shown and, while that one is still heard, those that take turns with it."""
        if not self._told:
            return []
        *earlier, shown = self._told
        lasts = shown.line.text and not shown.line.is_silence and now_s - shown.heard_s < LULL_S
        return [
            shown,
            *(told for told in earlier if lasts and told.line.text and now_s - told.heard_s < RECENT_S),
        ]

    def _hear(self, ring: RingBuffer, start_s: float, end_s: float) -> TaggedSpan:
        start_s = max(0, end_s - SECOND_LOOK_S, min(start_s, end_s - WINDOW_S))
        taggers = self._pipeline.taggers
        audio = ring.audio(start_s, end_s, taggers.rates_hz)
        peak_db = level.peak_db(audio.at(taggers.rates_hz[0]))
        self._gain_db = min(self._gain_db, level.TARGET_DB - peak_db)
        if peak_db < QUIET_ROOM_DB:
            audio = MonoAudio({rate_hz: 0 * wave for rate_hz, wave in audio.waves.items()})
        [hearing] = taggers.tag([audio], max_gain_db=self._gain_db)
        if self.leaves_out_speech:
            others = hearing.scores.without(self._unspoken)
            hearing = replace(hearing, scores=others) if others.max() >= SURE_SCORE else hearing
        return TaggedSpan.of(hearing)

    def _caption(self, passage: TaggedSpan) -> str:
        """Empty, if it is not worth telling."""
        if passage.confidence < LEAST_SCORE:
            return ""
        return self._pipeline.generator.best_caption(passage, self._options)

    def _tell(self, passage: TaggedSpan, glance: Glance, start_s: float) -> Line | None:
        now_s, caption = glance.end_s, self._caption(passage)
        line = Line("sound", caption, start_s, now_s, uncertain=passage.uncertain)
        peak_db = max(list(self._peaks_db)[-max(1, round((now_s - start_s) / STEP_S)) :])
        for told in self._in_play(now_s):
            if self._is_same(told.line.text, caption):
                told.glance, told.peak_db, told.heard_s = glance.hearing.scores, peak_db, now_s
                return None
        if self._told and self._told[-1].line.is_silence:
            self._told.clear()
        self._told.append(_Told(line, glance.hearing.scores, peak_db, now_s, settled=not line.uncertain))
        self._shown_s = now_s if caption and not line.is_silence else self._shown_s
        # Even with no text: the last caption must not stand for a sound that it does not describe.
        return line

    def _is_same(self, one: str, other: str) -> bool:
        return one == other or (self.leaves_out_speech and tells_of_speech(one) and tells_of_speech(other))

    def _look_again(self, ring: RingBuffer, glance: Glance) -> Line | None:
        told = self._told[-1] if self._told else None
        if not told or told.settled or glance.end_s - told.line.start < SECOND_LOOK_S:
            return None
        told.settled, passage = True, self._hear(ring, told.line.start, glance.end_s)
        if passage.uncertain or passage.is_silent or not (caption := self._caption(passage)):
            return None
        told.line = replace(told.line, text=caption, end=glance.end_s, uncertain=False)
        self._shown_s = glance.end_s
        return told.line
