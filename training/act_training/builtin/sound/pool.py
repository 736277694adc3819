"""Every clip that scenes are mixed from, with the probability of drawing it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from act_core.audio.acoustics import RATE_HZ, add_reverb
from act_core.audio.stream import Samples
from act_core.captioning.cues import SPEAKERS
from act_core.class_ids import SPEECH
from act_core.ontology import ClassId
from act_training.builtin.sound.music import synthesise_music
from act_training.builtin.sound.oscillators import TIMES, SyntheticClip, synthesise
from act_training.builtin.sound.signals import SIGNALS
from act_training.class_ids import CROWD, HUBBUB
from act_training.data.check import read_wave
from act_training.data.corpus import Clip
from act_training.progress import Note, Report, with_progress
from act_training.schema import Synthesis

MAX_CLIP_S = 60
RAREST_CLASS_SIZE = 25  # a smaller class is drawn no more often, because its few clips would be memorised


class PoolClip(NamedTuple):
    wave: Samples
    labels: tuple[ClassId, ...]
    probability: float
    is_recorded: bool
    cat_id: str = ""
    source: str = ""  # its folder in the corpus


def load_clip_pool(clips: Sequence[Clip], synthesis: Synthesis, report: Report) -> list[PoolClip]:
    """The recorded clips, in their order, followed by the synthetic ones."""
    random = np.random.default_rng(0)
    clips_each = synthesis.clips_each
    # Each kind of synthetic clip, with its share of all draws.
    kinds = [(list(synthesise(SIGNALS, clips_each, random)), synthesis.signal_share)]
    if synthesis.sound_font:
        report(Note("Synthesising music"))
        kinds.append(
            (list(synthesise_music(clips_each, synthesis.sound_font, random)), synthesis.music_share)
        )

    remaining = with_progress(clips, len(clips), "Reading the clips", report)
    waves = [read_wave(clip.path, RATE_HZ, seconds=MAX_CLIP_S) for clip in remaining]
    if voices := [wave for wave, clip in zip(waves, clips, strict=True) if _is_only_speech(clip)]:
        kinds.append((list(_synthesise_crowds(voices, 3 * clips_each, random)), synthesis.crowd_share))

    weights = _sampling_weights(clips)
    recorded_share = 1 - sum(share for _, share in kinds)
    probabilities = weights * (recorded_share / weights.sum())
    pool = [
        PoolClip(wave, clip.labels, probability, is_recorded=True, cat_id=clip.cat_id, source=clip.source)
        for wave, clip, probability in zip(waves, clips, probabilities, strict=True)
    ]
    for kind, share in kinds:
        pool += [PoolClip(clip.wave, clip.labels, share / len(kind), is_recorded=False) for clip in kind]
    return pool


def _sampling_weights(clips: Sequence[Clip]) -> NDArray[np.float64]:
    """Clips of rare classes weigh more, and clips that were cut from one recording weigh less."""
    group_sizes = Counter(clip.group for clip in clips)
    group_weights = [group_sizes[clip.group] ** -0.3 for clip in clips]
    classes_by_clip = [set(clip.labels) or {clip.cat_id} for clip in clips]
    class_sizes = defaultdict[str, float](float)
    for classes, weight in zip(classes_by_clip, group_weights, strict=True):
        for one in classes:
            class_sizes[one] += weight
    rarest_sizes = [min(class_sizes[one] for one in classes) for classes in classes_by_clip]
    class_weights = [max(size, RAREST_CLASS_SIZE) ** -0.5 for size in rarest_sizes]
    weights: NDArray[np.float64] = np.multiply(group_weights, class_weights)
    return weights


def _is_only_speech(clip: Clip) -> bool:
    return SPEECH in clip.labels and set(clip.labels) <= {SPEECH, *SPEAKERS}


def _synthesise_crowds(voices: Sequence[Samples], count: int, random: Generator) -> Iterator[SyntheticClip]:
    for _ in range(count):
        crowd = np.zeros(len(TIMES), np.float32)
        for index in random.integers(len(voices), size=random.integers(6, 30)):
            looped = np.resize(voices[index], len(crowd))
            voice = np.roll(looped, random.integers(len(crowd)))
            crowd += voice * (random.uniform(0.2, 1) / max(voice.std(), 1e-6))
        in_a_hall = add_reverb(crowd, random.uniform(0.4, 1.5), random.uniform(0.7, 3), random)
        yield SyntheticClip(in_a_hall, (HUBBUB, CROWD, SPEECH))
