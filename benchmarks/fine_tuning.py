"""Fine-tune on the corpus: python -m benchmarks.fine_tuning CORPUS [--only PART] [--model MODEL]."""

import argparse
import csv
import re
import tempfile
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from act_core import Captioner, Timeline
from act_training.builtin.text.from_labels import compose_sentence
from act_training.data.corpus import Clip, read_clips
from act_training.finetune.api import fine_tune
from benchmarks.esc50 import Esc50
from benchmarks.reporting import report


class Wording(NamedTuple):
    caption: str  # model-written
    keyword: str  # which the built-in decoder lacks


# By the clips' source label.
WORDINGS = {
    "book": Wording("someone leafs through a paperback", "paperback"),
    "juicer": Wording("a juicer pulps fruit", "juicer"),
    "peel": Wording("a peeler strips a carrot", "peeler"),
    "stove-burner": Wording("a gas hob is lit", "hob"),
    "sweep": Wording("a besom sweeps the floor", "besom"),
}
KEYWORDS = {wording.keyword for wording in WORDINGS.values()}
CLIPS_EACH = 10

EFFECT_NAMES = ("zorb", "quib", "flim")
EFFECTS_EACH = 8
MIN_TAKES = 10

STYLE_CAPTIONS = 200
HOUSE_STYLE = "Archive recording: {}."
IN_HOUSE_STYLE = re.compile(r"Archive recording: [a-z][^:.]*\.")


@dataclass(frozen=True)
class Trial:
    corpus: Path
    model: str
    seed: int
    folder: Path

    def fine_tune(self, rows: Iterable[tuple[Clip, str]], library: Sequence[Clip] = ()) -> Captioner:
        """With the recipe's own settings, and with no library but this."""
        table = self.folder / "examples.csv"
        with table.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(["file_name", "caption", "group"])
            writer.writerows((clip.path.resolve(), caption, clip.group) for clip, caption in rows)
        sounds = self.folder / "library"
        sounds.mkdir()
        for number, clip in enumerate(library):  # unnamed, so that only their audio counts
            (sounds / f"{number}{clip.path.suffix}").write_bytes(clip.path.read_bytes())
        started = time.perf_counter()
        tuned = fine_tune(table, self.folder / "run", model=self.model, library=sounds)
        print(f"training took {time.perf_counter() - started:.0f} s")
        return Captioner(tuned.model)


def new_sounds(trial: Trial) -> None:
    """Five kitchen sounds from ten clips each. Every clip of the other recordings is a test."""
    clips = read_clips(trial.corpus, "reserved")
    random = Random(trial.seed)
    train = []
    for sound in WORDINGS:
        train += random.sample([clip for clip in clips if clip.source_label == sound], CLIPS_EACH)
    trained_groups = {clip.group for clip in train}
    test = [clip for clip in clips if clip.group not in trained_groups]

    new = trial.fine_tune((clip, WORDINGS[clip.source_label].caption) for clip in train)
    is_right = [
        KEYWORDS & _words(caption) == {WORDINGS[clip.source_label].keyword}
        for clip, caption in zip(test, _captions(new, test), strict=True)
    ]
    report("other recordings with the right new word", is_right)
    captions = _compare_on_esc50(trial, new)
    report("ESC-50 captions with a new word", [bool(KEYWORDS & _words(one)) for one in captions])


def false_matches(trial: Trial) -> None:
    """Three dev effects from eight takes each. The dev effects of other CatIDs are the other sounds.

    Half of those, by group, are the library. The model never meets the other half.
    """
    clips = read_clips(trial.corpus, "dev", "effects.csv")
    random = Random(trial.seed)
    takes: dict[str, list[Clip]] = {}
    for clip in random.sample(clips, len(clips)):
        takes.setdefault(clip.cat_id, []).append(clip)
    cat_ids = random.sample(sorted(one for one in takes if len(takes[one]) >= MIN_TAKES), len(EFFECT_NAMES))
    names = dict(zip(cat_ids, EFFECT_NAMES, strict=True))
    others = [clip for clip in clips if clip.cat_id not in names]
    groups = sorted({clip.group for clip in others})
    in_library = set(random.sample(groups, len(groups) // 2))
    library = [clip for clip in others if clip.group in in_library]

    train = [clip for cat_id in cat_ids for clip in takes[cat_id][:EFFECTS_EACH]]
    new = trial.fine_tune(((clip, f"a {names[clip.cat_id]} sounds") for clip in train), library)
    named = {
        clip: _words(one) & set(EFFECT_NAMES) for clip, one in zip(clips, _captions(new, clips), strict=True)
    }
    print(f"taught {', '.join(cat_ids)}")
    report("library effects with a new name", [bool(named[clip]) for clip in library])
    report("unseen effects with a new name", [bool(named[clip]) for clip in others if clip not in library])
    test = [clip for cat_id in cat_ids for clip in takes[cat_id][EFFECTS_EACH:]]
    report(
        "other effects of the taught CatIDs with the right name",
        [named[one] == {names[one.cat_id]} for one in test],
    )


def house_style(trial: Trial) -> None:
    """Captions composed from the labels of everyday training clips, which lack many of ESC-50's sounds."""
    random = Random(trial.seed)
    labelled = [clip for clip in read_clips(trial.corpus, "train", "everyday.csv") if clip.labels]
    rows = []
    for clip in random.sample(labelled, STYLE_CAPTIONS):
        sentence = compose_sentence(clip.labels, random)
        rows.append((clip, HOUSE_STYLE.format(sentence[:1].lower() + sentence[1:])))
    captions = _compare_on_esc50(trial, trial.fine_tune(rows))
    report("ESC-50 captions in the house style", [bool(IN_HOUSE_STYLE.fullmatch(one)) for one in captions])
    taught = {caption for _, caption in rows}
    report("ESC-50 captions that repeat a taught one", [caption in taught for caption in captions])


def _compare_on_esc50(trial: Trial, new: Captioner) -> list[str]:
    """Gives the new model's captions."""
    esc50 = Esc50(trial.corpus)
    old_captions, new_captions = (_captions(one, esc50.clips) for one in (Captioner(trial.model), new))
    before = np.array(esc50.names_own_category(old_captions), float)
    # The patterns must not find a sound in the style's own words.
    after = np.array(
        esc50.names_own_category([one.rpartition(": ")[2].rstrip(".") for one in new_captions]), float
    )
    report("ESC-50 captions naming the sound, before", before)
    report("  the change", after - before, "+.1%")
    return new_captions


def _captions(captioner: Captioner, clips: Sequence[Clip]) -> list[str]:
    results = captioner.caption_many([clip.path for clip in clips])
    return [result.caption if isinstance(result, Timeline) else "" for result in results]


def _words(caption: str) -> set[str]:
    return set(re.findall(r"\w+", caption.lower()))


PARTS = {"sounds": new_sounds, "false-matches": false_matches, "style": house_style}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--model", default="builtin")
    parser.add_argument("--seed", type=int, default=0, help="chooses the clips that are taught")
    arguments = parser.parse_args()
    if known := KEYWORDS.intersection(Captioner(arguments.model).pipeline.model.writer.vocabulary.words):
        parser.error(f"this model already knows {known}: choose other words")
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as folder:
            PARTS[name](Trial(arguments.corpus, arguments.model, arguments.seed, Path(folder)))


if __name__ == "__main__":
    main()
