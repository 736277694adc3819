"""What captions claim: python -m benchmarks.sentences CORPUS [--model MODEL] [--only PART ...]."""

import argparse
import re
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import soundfile

from act_core import Captioner
from act_core.attributes.names import COUNT
from act_core.audio.acoustics import RATE_HZ
from act_core.class_ids import FEMALE_SPEECH, MALE_SPEECH
from act_training.data.corpus import ancestors, parse_labels, read_clips, read_rows
from benchmarks.attributes import scenes
from benchmarks.caption_checks import claims_second_sound, stated_count
from benchmarks.esc50 import Esc50
from benchmarks.reporting import report

TABLES = ("clips.csv", "effects.csv", "everyday.csv")
SCENE_SOURCES = re.compile(r"/(audioset|vggsound|vas/|[\w-]*soundscapes|ambientsounds|noise-levels)")
PAIRS = 200
TO_READ = 200
COUNT_ROUNDS = 10  # of 15 scenes
ADULTS = {MALE_SPEECH: "man", FEMALE_SPEECH: "woman"}


def dev_rows(corpus: Path, tables: Sequence[str] = TABLES) -> list[dict[str, str]]:
    rows = [row for table in tables for row in read_rows(corpus / table, "file", "labels", "split")]
    return [row for row in rows if row["split"] == "dev"]


def is_one_sound(row: dict[str, str]) -> bool:
    """By its labels. Those of web clips and of places seldom list all that is heard."""
    labels = parse_labels(row["labels"])
    return len(set(labels) - ancestors(labels)) <= 1 and not SCENE_SOURCES.search(row["file"])


def measure_single_sounds(captioner: Captioner, corpus: Path) -> None:
    claims_by_table = {}
    for table in TABLES:
        paths = [corpus / row["file"] for row in dev_rows(corpus, [table]) if is_one_sound(row)]
        claims_by_table[table] = [claims_second_sound(captioner.caption(path).caption) for path in paths]
    every_claim = [claim for claims in claims_by_table.values() for claim in claims]
    report("One sound: a second sound or an order is claimed", every_claim)
    for table, claims in claims_by_table.items():
        report(f"  {table}", claims)


class CaptionedSequence(NamedTuple):
    names_both: bool
    is_in_order: bool


def caption_sequences(captioner: Captioner, corpus: Path) -> list[CaptionedSequence]:
    """Two ESC-50 clips of different categories, one straight after the other."""
    esc50 = Esc50(corpus)
    random = Random(0)
    sequences: list[CaptionedSequence] = []
    while len(sequences) < PAIRS:
        clips = random.sample(esc50.clips, 2)
        if clips[0].source_label != clips[1].source_label:
            waves, rates_hz = zip(
                *(soundfile.read(clip.path, dtype="float32") for clip in clips), strict=True
            )
            caption = captioner.caption(np.concatenate(waves), rate_hz=rates_hz[0]).caption
            first, second = (esc50.find(clip, caption) for clip in clips)
            is_in_order = bool(first and second and "then" in caption[first.end() : second.start()])
            sequences.append(CaptionedSequence(bool(first and second), is_in_order))
    return sequences


def measure_sequences(captioner: Captioner, corpus: Path) -> None:
    sequences = caption_sequences(captioner, corpus)
    report("Two clips in sequence: both are named", (one.names_both for one in sequences))
    report('  and in order, with "then"', (one.is_in_order for one in sequences))


def measure_counts(captioner: Captioner, corpus: Path) -> None:
    """One to five knocks, barks or shots, composed from dev clips."""
    composer = scenes.Composer(corpus, "dev", np.random.default_rng(0))
    composed = [scene for _ in range(COUNT_ROUNDS) for scene in scenes.counts(composer)]
    stated = [stated_count(captioner.caption(scene.samples, rate_hz=RATE_HZ).caption) for scene in composed]
    report("A count is stated", [count is not None for count in stated])
    pairs = zip(stated, composed, strict=True)
    report("A stated count is right", [count == scene.truth[COUNT] for count, scene in pairs if count])


def measure_speakers(captioner: Captioner, corpus: Path) -> None:
    """One adult's dev clip, under an ESC-50 clip of the same power."""
    random = Random(0)
    sounds = Esc50(corpus).clips
    voices = [clip for clip in read_clips(corpus, "dev") if clip.source == "commonvoice"]
    is_named: list[bool] = []
    is_right = []
    for voice in voices:
        truth = [word for class_id, word in ADULTS.items() if class_id in voice.labels]
        if truth:
            speech = scenes.read(voice.path)
            sound = np.resize(scenes.read(random.choice(sounds).path), len(speech))
            mixture = speech / speech.std() + sound / sound.std()
            caption = captioner.caption(mixture / np.abs(mixture).max(), rate_hz=RATE_HZ).caption
            named = re.findall(r"\b(man|woman|child) (?:speaks|talks)", caption)
            is_named.append(bool(named))
            if named:
                is_right.append(named == truth)
    report("A voice under a sound is called a man, a woman or a child", is_named)
    report("  and rightly", is_right)


def show_sample(captioner: Captioner, corpus: Path) -> None:
    """For a person to read."""
    captions = []
    for row in Random(0).sample(dev_rows(corpus), TO_READ):
        captions.append(captioner.caption(corpus / row["file"]).caption)
        print(f"  {captions[-1]}  [{row['source_label']}]")
    report("Words in a caption", (len(caption.split()) for caption in captions), ".1f")


def main() -> None:
    parts = {
        "single": measure_single_sounds,
        "sequences": measure_sequences,
        "counts": measure_counts,
        "speakers": measure_speakers,
        "sample": show_sample,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", default="builtin")
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    captioner = Captioner(arguments.model)
    for name in arguments.only:
        parts[name](captioner, arguments.corpus)


if __name__ == "__main__":
    main()
