"""Live captions: one when a sound begins, and none for the room's noise or while a sound continues."""

from dataclasses import dataclass, replace

from act_core import class_ids as ids
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.captioning.span_attributes import attributes_so_far
from act_core.captioning.spans import TaggedSpan
from act_core.live.alerts.scorer import ScoredWindow
from act_core.live.background import Background, masks
from act_core.live.events import Line
from act_core.live.kinship import Kinship
from act_core.live.lone_beep import name_lone_beep
from act_core.ontology import ClassId
from act_core.options import Options
from act_core.pipeline import Pipeline
from act_core.speech.classes import speech_classes
from act_core.tagging.alert_head import WINDOW_S
from act_core.tagging.scores import Floats
from act_core.timeline import SILENCE, STEP_S

# From the start of a sound until:
SURE_DELAY_S = 0.9  # a sure caption is shown
UNSURE_DELAY_S = 1.5  # any caption is shown
REVISION_DELAY_S = 3.2  # an unsure caption is revised
TOO_LATE_S = 8  # a computer that has fallen behind gives up the caption

READING_TIME_S = 1.5  # a caption is shown for at least this long
MAX_PAUSE_S = 3.0  # and until its sound has not been heard for this long
RETURN_S = 8  # a sound that comes back within this long gets its old caption

MIN_SCORE = 0.2  # a sound with no tag this high gets no caption
HEARD_SCORE = 0.15  # a captioned sound goes on while it scores this much
# While a sound goes on, its tags wander. Another sound must also bring new energy to some band:
CLEAR_SCORE = 0.5
CLEAR_RISE_DB = 2
SWELL_DB = 8  # over water and the like, which swell by several decibels of their own
WEAK_SCORE = 0.15  # enough only over music or talk, which hold every other score down
WEAK_RISE_DB = 6
SPECTRUM_SMOOTHING = 0.3  # the newest step's share

MAX_GAIN_DB = 40  # or a tagger would amplify a faint noise into an event


@dataclass
class _Sound:
    line: Line  # with no text for a noise that is not worth a caption
    classes: set[ClassId]
    spectrum: Floats
    heard_s: float
    may_be_revised: bool


@dataclass
class _Onset:
    """A sound that has no caption yet."""

    start_s: float
    clearest: tuple[float, float] = (0, 0)  # its best score in any window, and that window's end


class LiveCaptioner:
    def __init__(self, pipeline: Pipeline, options: Options) -> None:
        self._pipeline = pipeline
        self._options = options
        self._kinship = Kinship(pipeline.ontology)
        self._speech_classes = speech_classes(pipeline.ontology)
        self.omits_speech = False  # set while the words themselves are shown
        self._background = Background()
        self._sounds: list[_Sound] = []  # in the order that they began
        self._silence: Line | None = None
        self._now_s = 0.0
        self._onset: _Onset | None = None
        self._last_shown_s = -READING_TIME_S

    @property
    def current(self) -> Line | None:
        """The caption to show now. When a sound ends, that of the sound beneath it comes back."""
        return next((sound.line for sound in reversed(self._audible) if sound.line.text), self._silence)

    @property
    def _audible(self) -> list[_Sound]:
        return [sound for sound in self._sounds if self._now_s - sound.heard_s < MAX_PAUSE_S]

    @property
    def _hears_music_or_talk(self) -> bool:
        return any(sound.line.text and sound.classes & {ids.MUSIC, ids.SPEECH} for sound in self._audible)

    @property
    def _known_classes(self) -> set[ClassId]:
        """Those that are no news."""
        return set(ids.ENVIRONMENTS).union(*(sound.classes for sound in self._sounds if sound.line.text))

    def follow(self, ring: RingBuffer, window: ScoredWindow) -> None:
        """Take the next window, and note which sounds begin and end. It runs no model."""
        self._now_s = window.end_s
        self._background.add_step(ring, window.end_s)
        self._follow_sounds(window)
        score = window.scores.without(self._known_classes | self._kinship.room_noises).max()
        if self._onset and self._now_s - self._onset.start_s > TOO_LATE_S:
            self._onset = None
        if self._onset is None and self._hears_something_new(score):
            self._silence = None
            self._onset = _Onset(max(0, self._now_s - STEP_S))
        if self._onset:
            self._onset.clearest = max(self._onset.clearest, (score, self._now_s))
        elif score >= CLEAR_SCORE and self._audible and not self._hears_music_or_talk:
            self._note_other_name(self._audible[-1], window)

    def write(self, ring: RingBuffer, *, last: bool = False) -> Line | None:
        """A new or revised caption, if one is due."""
        if self._onset is None:
            return self._revise(ring) or self._report_silence()
        return self._caption_when_due(ring, self._onset, last=last)

    def _follow_sounds(self, window: ScoredWindow) -> None:
        """In steady noise, tags mean little: a sound goes on if the noise has its spectrum."""
        background = self._background
        is_steady = not background.stands_out or background.is_steady(WINDOW_S)
        for sound in self._sounds:
            is_tagged = background.is_more_than_room and window.scores.max(sound.classes) >= HEARD_SCORE
            is_replaced = background.stands_out and not masks(sound.spectrum, background.spectrum)
            if is_tagged or (is_steady and masks(background.spectrum, sound.spectrum) and not is_replaced):
                sound.heard_s = self._now_s
                sound.spectrum = sound.spectrum + SPECTRUM_SMOOTHING * (background.spectrum - sound.spectrum)
        self._sounds = [sound for sound in self._sounds if self._now_s - sound.heard_s < RETURN_S]

    def _note_other_name(self, sound: _Sound, window: ScoredWindow) -> None:
        """A new class is clear though nothing has begun. It corrects a guess, or is no news later."""
        if sound.line.uncertain:
            sound.may_be_revised = bool(sound.line.text) and sound is self._sounds[-1]
        elif self._now_s - sound.line.start < REVISION_DELAY_S:
            sound.classes |= self._kinship.classes_of(window.scores)

    def _hears_something_new(self, score: float) -> bool:
        """`score` is the best of the classes that would be news."""
        background = self._background
        if not self._audible:
            return background.is_more_than_room
        if self._sounds[-1].may_be_revised or not background.is_more_than_room:
            return False
        rise_db = background.rise_db(min(WINDOW_S, self._now_s - self._last_shown_s))
        if score >= CLEAR_SCORE:
            captioned = [sound for sound in self._audible if sound.line.text]
            has_taken_over = all(self._now_s - sound.heard_s > WINDOW_S for sound in captioned)
            goes_on = any(sound.heard_s == self._now_s for sound in captioned)
            needed_db = SWELL_DB if goes_on and not self._hears_music_or_talk else CLEAR_RISE_DB
            return rise_db >= needed_db or (has_taken_over and background.stands_out)
        return self._hears_music_or_talk and score >= WEAK_SCORE and rise_db >= WEAK_RISE_DB

    def _caption_when_due(self, ring: RingBuffer, onset: _Onset, *, last: bool) -> Line | None:
        waited_s = self._now_s - onset.start_s
        if not last and (waited_s < SURE_DELAY_S or self._now_s - self._last_shown_s < READING_TIME_S):
            return None
        # In any longer span, the sound that goes on would outweigh the new one, or that may be over.
        if self.current or waited_s > REVISION_DELAY_S:
            _, end_s = onset.clearest
            span = self._tag(ring, end_s - WINDOW_S, end_s, self._known_classes)
        else:
            span = self._tag(ring, onset.start_s, self._now_s, self._known_classes)
        if not last and span.uncertain and waited_s < UNSURE_DELAY_S:
            return None
        self._onset = None
        caption = self._caption(span) if self._is_worth_telling(span, waited_s) else ""
        if (self.current and not caption) or caption in (one.line.text for one in self._audible):
            return None
        line = Line("sound", caption, onset.start_s, self._now_s, uncertain=span.uncertain)
        classes = self._kinship.classes_of(span.scores)
        spectrum = self._background.loudest(waited_s)
        may_be_revised = span.uncertain and bool(caption)
        self._sounds.append(_Sound(line, classes, spectrum, self._now_s, may_be_revised=may_be_revised))
        return self._show(line)

    def _is_worth_telling(self, span: TaggedSpan, duration_s: float) -> bool:
        """A guess is not, if it is as faint as a room's own creaks, or may be the sound that goes on."""
        if not span.uncertain:
            return True
        if self.current:
            return self._hears_music_or_talk and span.scores.max() >= WEAK_SCORE
        return span.scores.max() >= MIN_SCORE and not self._background.is_faint(duration_s)

    def _revise(self, ring: RingBuffer) -> Line | None:
        """Caption an unsure sound again, when more of it has been heard."""
        if not self._sounds:
            return None
        *earlier, sound = self._sounds
        if not sound.may_be_revised or self._now_s - sound.line.start < REVISION_DELAY_S:
            return None
        sound.may_be_revised = False
        known = set(ids.ENVIRONMENTS).union(*(other.classes for other in earlier if other.line.text))
        span = self._tag(ring, sound.line.start, self._now_s, known)
        if span.uncertain or not (caption := self._caption(span)):
            return None
        sound.classes |= self._kinship.classes_of(span.scores)
        sound.line = replace(sound.line, text=caption, end=self._now_s, uncertain=False)
        return self._show(sound.line)

    def _report_silence(self) -> Line | None:
        if self._silence or not self._background.is_silent(MAX_PAUSE_S):
            return None
        self._sounds.clear()
        text = SILENCE.lower() if self._options.style == "label" else SILENCE
        self._silence = Line("sound", text, max(0, self._now_s - MAX_PAUSE_S), self._now_s)
        return self._silence

    def _show(self, line: Line) -> Line | None:
        if not line.text:
            return None
        self._last_shown_s = self._now_s
        return line

    def _tag(self, ring: RingBuffer, start_s: float, end_s: float, known: set[ClassId]) -> TaggedSpan:
        """Tag between `WINDOW_S` and `REVISION_DELAY_S` of sound, leaving out the `known` classes."""
        start_s = max(0, min(start_s, end_s - WINDOW_S), end_s - REVISION_DELAY_S)
        taggers = self._pipeline.taggers
        audio = ring.audio(start_s, end_s, taggers.rates_hz)
        [tags] = taggers.tag([audio], max_gain_db=MAX_GAIN_DB)
        span = replace(TaggedSpan.of(tags), scores=name_lone_beep(tags.scores, ring, start_s).without(known))
        if self.omits_speech:
            without_speech = replace(span, scores=span.scores.without(self._speech_classes))
            if not without_speech.uncertain:
                span = without_speech
        if span.scores.max() < tags.scores.without(ids.ENVIRONMENTS).max():
            return replace(span, categories=None)  # like the attributes, they would be the other sound's
        return replace(span, attributes=attributes_so_far(audio, tags, self._pipeline.ontology))

    def _caption(self, span: TaggedSpan) -> str:
        """Empty for the hum or hiss of a room."""
        [best_class] = span.scores.best(1)
        if best_class in self._kinship.room_noises:
            return ""
        return self._pipeline.generator.best_caption(span, self._options)
