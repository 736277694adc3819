"""Pauses in speech, and the room's own noise, are no sounds to caption.

A tagger hears each window at full level, so on its own a quiet room is a waterfall and a breath is a snore.
"""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from act_core import class_ids as ids
from act_core.audio import level
from act_core.audio.mono import MonoAudio
from act_core.captioning.segmentation import MIN_SEGMENT_STEPS, Piece, TaggedWindow
from act_core.ontology import ClassId, Ontology
from act_core.tagging.scores import Floats, positions_of
from act_core.tagging.tagger import WindowTags
from act_core.timeline import STEP_S

PROGRAMME = (ids.SPEECH, ids.MUSIC)  # against which the room is quiet
CONTEXT_WINDOWS = 3  # on each side
PROGRAMME_SCORE = 0.4
LEAST_PROGRAMME_S = 8  # after a recordist's few words, the quiet is what was being recorded
FAINT_DB = 18  # under the programme
STEADY_DB = 3  # over the room's floor
STANDS_OUT_DB = 8
LONGEST_STIR_S = 4
STIR_DB = 14  # under the programme, for a sound in a pause that the tagger cannot name
SURE_SCORE = 0.5
BLANK_DB = -50  # far from any programme, only noise under this level is the room's
SHORTEST_STEPS = 5
LONGEST_PAUSE_S = 15

Mask = NDArray[np.bool_]


@dataclass(frozen=True)
class _Measured:
    """A window, with a value for each row of its track. A recording of one window needs none of them."""

    tagged: TaggedWindow
    ontology: Ontology

    @cached_property
    def level_db(self) -> Floats:
        levels_db = step_levels_db(self.tagged.window.audio)
        return np.resize(levels_db, len(self.tagged.tags.track))  # rates may differ by a step

    @cached_property
    def is_programme(self) -> Mask:
        return self._reaches(PROGRAMME_SCORE, PROGRAMME)

    @property
    def is_animal(self) -> Mask:
        """Birds and insects can be as steady as a room."""
        return self._reaches(SURE_SCORE, self.ontology.with_descendants([ids.ANIMAL]))

    def _reaches(self, score: float, class_ids: Iterable[ClassId]) -> Mask:
        tags = self.tagged.tags
        columns = positions_of(tags.scores.class_ids)
        among = tags.track[:, [columns[one] for one in class_ids if one in columns]]
        return np.asarray(among.max(1, initial=0) >= score)


class _Levels(NamedTuple):
    programme_db: float
    floor_db: float


def mute_room(windows: Iterable[TaggedWindow], ontology: Ontology) -> Iterator[TaggedWindow]:
    """Each window, with silence wherever it holds only the room. It runs half a minute behind its input."""
    known: _Levels | None = None
    for current, context in _in_context(_Measured(window, ontology) for window in windows):
        nearby = _levels(context, is_established=known is not None)
        known = nearby or known
        if known is None:
            yield current.tagged
            continue
        over_floor_db = current.level_db - known.floor_db
        is_room = (current.level_db < known.programme_db - FAINT_DB) & ~current.is_animal
        is_room &= ~(current.is_programme & (over_floor_db > STEADY_DB))
        if nearby:
            is_room &= over_floor_db < STANDS_OUT_DB  # such a sound is tagged alone, and then judged
        else:
            is_room &= (over_floor_db < STEADY_DB) & (current.level_db < BLANK_DB)
        yield _muted(current.tagged, is_room)


def join_pauses(pieces: Iterable[Piece], ontology: Ontology) -> Iterator[Piece]:
    """A short silence with speech on both sides belongs to the segment before it."""
    pause: list[Piece] = []
    follows_speech = False
    for piece in _without_stirs(pieces, ontology):
        tags = piece.source.tags
        pause_s = sum(len(one.steps) for one in (*pause, piece) if one.source.tags.is_silent) * STEP_S
        is_sliver = not piece.begins_segment and len(piece.steps) < MIN_SEGMENT_STEPS  # at a window's edge
        if follows_speech and (tags.is_silent or is_sliver) and pause_s <= LONGEST_PAUSE_S:
            pause.append(piece)
            continue
        follows_speech = tags.scores.max([ids.SPEECH]) >= PROGRAMME_SCORE
        yield from (replace(one, begins_segment=False) if follows_speech else one for one in pause)
        pause.clear()
        yield piece
    yield from pause


def step_levels_db(audio: MonoAudio) -> Floats:
    rate_hz = min(audio.waves)
    wave, step = audio.at(rate_hz), round(STEP_S * rate_hz)
    end = len(wave) // step * step
    rms = level.rms(wave[:end].reshape(-1, step))
    if end < len(wave):
        rms = np.append(rms, level.rms(wave[end:]))
    return np.where(rms > 0, 20 * np.log10(rms.clip(1e-9)), np.float32(level.FLOOR_DB))


def silenced(audio: MonoAudio, steps: Mask) -> MonoAudio:
    waves = {}
    for rate_hz, wave in audio.waves.items():
        is_muted = steps.repeat(round(STEP_S * rate_hz))[: len(wave)]
        is_muted = np.pad(is_muted, (0, len(wave) - len(is_muted)), "edge")  # rates may differ by a step
        waves[rate_hz] = np.where(is_muted, np.float32(0), wave)
    return MonoAudio(waves)


def _without_stirs(pieces: Iterable[Piece], ontology: Ontology) -> Iterator[Piece]:
    """What muting leaves of a pause, such as a breath or a creak, is silence unless it can be named."""
    no_sounds = [*ontology.with_descendants([ids.BREATHING]), *ids.ENVIRONMENTS]
    programme_db, programme_s, programme_end = level.FLOOR_DB, 0.0, 0
    for piece in pieces:
        window, tags = piece.source.window, piece.source.tags
        is_programme = tags.scores.max(PROGRAMME) >= PROGRAMME_SCORE
        if not is_programme and programme_s < LEAST_PROGRAMME_S:
            yield piece
            continue
        levels_db = step_levels_db(window.audio_of(piece.steps))
        audible_db = levels_db[levels_db > level.FLOOR_DB]
        if is_programme and len(audible_db):
            programme_db, programme_end = float(audible_db.max()), piece.steps.stop
            programme_s += len(piece.steps) * STEP_S
        elif (
            programme_s >= LEAST_PROGRAMME_S
            and (piece.steps.start - programme_end) * STEP_S < LONGEST_PAUSE_S
            and 0 < len(audible_db) * STEP_S <= LONGEST_STIR_S
            # Its first and last steps may hold the edge of a word.
            and (levels_db[1:-1] if len(levels_db) > 2 else levels_db).max() < programme_db - STIR_DB
            and tags.scores.without(no_sounds).max() < SURE_SCORE
        ):
            silence = WindowTags.silence(tags.scores.class_ids, len(tags.track))
            piece = replace(piece, source=TaggedWindow(window, silence))
        yield piece


def _in_context(windows: Iterable[_Measured]) -> Iterator[tuple[_Measured, list[_Measured]]]:
    past: deque[_Measured] = deque(maxlen=CONTEXT_WINDOWS + 1)
    future: deque[_Measured] = deque()
    remaining = iter(windows)
    while True:
        future.extend(islice(remaining, CONTEXT_WINDOWS + 1 - len(future)))
        if not future:
            return
        past.append(future.popleft())
        yield past[-1], [*past, *future]


def _levels(context: Sequence[_Measured], *, is_established: bool) -> _Levels | None:
    if len(context) == 1:
        return None
    level_db = np.concatenate([window.level_db for window in context])
    programme_db = level_db[np.concatenate([window.is_programme for window in context])]
    least_steps = SHORTEST_STEPS if is_established else LEAST_PROGRAMME_S / STEP_S
    audible_db = level_db[level_db > level.SILENCE_DB - FAINT_DB]
    if len(programme_db) < least_steps or not len(audible_db):
        return None
    return _Levels(float(np.percentile(programme_db, 80)), float(np.percentile(audible_db, 5)))


def _muted(tagged: TaggedWindow, is_room: Mask) -> TaggedWindow:
    """A step is spared beside each sound, for its onset and its decay."""
    if not is_room.any():
        return tagged
    from scipy.ndimage import binary_erosion, binary_opening  # here, since short files would wait for it

    is_room = binary_opening(is_room, np.ones(SHORTEST_STEPS), border_value=1) & is_room
    is_room = binary_erosion(is_room, border_value=1)
    if not is_room.any():
        return tagged
    window, tags = tagged.window, tagged.tags
    if is_room.all():
        tags = WindowTags.silence(tags.scores.class_ids, len(is_room))
    else:
        tags = replace(tags, track=tags.track * ~is_room[:, None])
    return TaggedWindow(replace(window, audio=silenced(window.audio, is_room)), tags)
