"""Score the old and the new model's captions of the test clips. Both are judged on their words alone."""

from collections.abc import Callable, Mapping, Sequence
from statistics import fmean
from typing import Any

from act_core import Captioner
from act_core.models.vocabulary import split_words
from act_core.timeline import FUNCTION_WORDS
from act_training.data.check import CHECKED_S
from act_training.data.examples import Example
from act_training.data.labels import caption_from
from act_training.data.stemming import stems
from act_training.finetune.held_out import Split
from act_training.finetune.house_style import HouseStyle
from act_training.finetune.lesson import NewSound, is_counter_example, key_of
from act_training.progress import Report, with_progress

MAX_TRAINING_CLIPS = 60  # they prove little, so few are captioned
MODELS = ("before", "after")

Row = dict[str, Any]


def compare(
    old: Captioner, new: Captioner, split: Split, style: HouseStyle | None, report: Report
) -> dict[str, Any]:
    sounds = split.lesson.sounds
    clips = split.test
    if split.tested_on == "training":
        clips = clips[:: 1 + len(clips) // (MAX_TRAINING_CLIPS + 1)]
    names = _names_by_key(sounds)
    named_in = _namer(sounds)
    rows = []
    for clip in with_progress(clips, len(clips), "Comparing the models", report):
        before, after = (model.caption(clip.path, end_s=CHECKED_S).caption for model in (old, new))
        sound = None if is_counter_example(clip) else names.get(key_of(clip))
        row = {"path": str(clip.path), "caption": _caption(clip), "before": before, "after": after}
        rows.append(row | {"sound": sound, "recognised": named_in(after) == sound})
    result: dict[str, Any] = {
        "held_out": split.tested_on != "training",
        "tested_on": split.tested_on,
        "examples": rows,
        "scores": [_scores(sound.name, rows, named_in) for sound in sounds],
    }
    if style and (captioned := [row for row in rows if row["caption"]]):
        result["style"] = _style_scores(style, captioned)
    return result


def _caption(clip: Example) -> str:
    if is_counter_example(clip):
        return ""
    return clip.captions[0] if clip.captions else caption_from(clip.labels)


def _names_by_key(sounds: Sequence[NewSound]) -> Mapping[str, str]:
    """A test set may give a sound by its label or by its caption."""
    by_caption = {
        key_of(Example(example.path, example.captions)): sound.name
        for sound in sounds
        for example in sound.examples
    }
    return by_caption | {key_of(sound.examples[0]): sound.name for sound in sounds}


def _namer(sounds: Sequence[NewSound]) -> Callable[[str], str | None]:
    """A caption names a sound if it has every content word of its name, or of one of its captions."""
    wordings = {
        frozenset(_content(text)): sound.name
        for sound in sounds
        for text in (sound.name, *(caption for example in sound.examples for caption in example.captions))
    }

    def named_in(caption: str) -> str | None:
        words = _content(caption)
        fullest = max((wording for wording in wordings if wording <= words), key=len, default=None)
        return wordings[fullest] if fullest else None

    return named_in


def _content(text: str) -> set[str]:
    words = split_words(text.replace("_", " ").replace("-", " "))
    return stems([word for word in words if word not in FUNCTION_WORDS] or words)


def _scores(name: str, rows: Sequence[Row], named_in: Callable[[str], str | None]) -> dict[str, Any]:
    """A precision or a recall of no clips is None."""
    clips = sum(row["sound"] == name for row in rows)
    scores: dict[str, Any] = {"name": name, "clips": clips}
    for model in MODELS:
        is_right = [row["sound"] == name for row in rows if named_in(row[model]) == name]
        scores[model] = {
            "precision": fmean(is_right) if is_right else None,
            "recall": sum(is_right) / clips if clips else None,
        }
    return scores


def _style_scores(style: HouseStyle, rows: Sequence[Row]) -> dict[str, Any]:
    frames = style.usual_frames
    scores: dict[str, Any] = {"clips": len(rows), "frame": str(frames[0]) if frames else None}
    for model in MODELS:
        is_framed = [any(frame.fits(row[model]) for frame in frames) for row in rows]
        scores[model] = {
            "framed": fmean(is_framed) if frames else None,
            "word_overlap": fmean(_dice(row["caption"], row[model]) for row in rows),
        }
    return scores


def _dice(one: str, other: str) -> float:
    words, other_words = set(one.split()), set(other.split())
    return 2 * len(words & other_words) / (len(words) + len(other_words))
