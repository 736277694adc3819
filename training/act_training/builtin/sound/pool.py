"""Every clip that scenes are composed from, with how often it is drawn."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from act_core import class_ids as ids
from act_core.audio.acoustics import RATE_HZ, echo
from act_core.audio.stream import Samples
from act_core.captioning.selection import SPEAKERS
from act_core.ontology import ClassId, audioset
from act_training.builtin.sound.music import music
from act_training.builtin.sound.signals import signals
from act_training.data.check import read_wave
from act_training.data.corpus import columns_of, parse_labels, read_clips
from act_training.progress import Note, Report, counted
from act_training.schema import Synthesis


class Source(NamedTuple):
    wave: Samples
    labels: tuple[ClassId, ...]
    share: float  # of all draws
    recorded: bool


def gather(corpus: Path, synthesis: Synthesis, report: Report) -> list[Source]:
    """The corpus's training split, and what is synthesised beside it."""
    random = np.random.default_rng(0)
    made = [(list(signals(synthesis.clips_each, random)), synthesis.signal_share)]
    if synthesis.sound_font:
        report(Note("Playing the instruments"))
        made.append((list(music(synthesis.clips_each, synthesis.sound_font, random)), synthesis.music_share))

    clips = [clip for clip in read_clips(corpus, "train") if clip.labels]
    read = (read_wave(clip.path, RATE_HZ, seconds=60) for clip in clips)
    waves = list(counted(read, len(clips), "Reading the clips", report))
    if voices := [wave for wave, clip in zip(waves, clips, strict=True) if _only_speech(clip.labels)]:
        made.append((list(_crowds(voices, 3 * synthesis.clips_each, random)), synthesis.crowd_share))

    # Clips cut from one recording count for less than as many recordings would. Rare classes are drawn
    # more often, but one with a lone clip is not worth learning by heart.
    cuts = Counter(clip.group for clip in clips)
    worth = [cuts[clip.group] ** -0.3 for clip in clips]
    counts = np.zeros(len(audioset()))
    for clip, value in zip(clips, worth, strict=True):
        counts[columns_of(clip.labels)] += value
    weights = np.array(worth) * np.array(
        [max(counts[columns_of(clip.labels)].min(), 25) ** -0.5 for clip in clips]
    )
    weights *= (1 - sum(share for _, share in made)) / weights.sum()
    recorded = [
        Source(w, clip.labels, share, True) for w, clip, share in zip(waves, clips, weights, strict=True)
    ]
    return recorded + [
        Source(wave, parse_labels(labels), share / len(kind), False)
        for kind, share in made
        for wave, labels in kind
    ]


def _only_speech(labels: Sequence[ClassId]) -> bool:
    return ids.SPEECH in labels and set(labels) <= {ids.SPEECH, *SPEAKERS}


def _crowds(voices: Sequence[Samples], count: int, random: Generator) -> Iterator[tuple[Samples, str]]:
    for _ in range(count):
        crowd = np.zeros(6 * RATE_HZ, np.float32)
        for index in random.integers(len(voices), size=random.integers(6, 30)):
            voice = np.roll(np.resize(voices[index], len(crowd)), random.integers(len(crowd)))
            crowd += voice * (random.uniform(0.2, 1) / max(voice.std(), 1e-6))
        hall = echo(crowd, random.uniform(0.4, 1.5), random.uniform(0.7, 3), random)
        yield hall, "Hubbub, speech noise, speech babble|Crowd|Speech"
