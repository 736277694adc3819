"""Group examples into the sounds to teach: by their labels or, where they have none, by their captions."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from act_core.models.vocabulary import split_words
from act_core.timeline import FUNCTION_WORDS
from act_training.data.check import check
from act_training.data.examples import Example, Problem, ProblemKind, find_examples, hold_out
from act_training.data.labels import caption_from, name_of
from act_training.data.stemming import stems
from act_training.progress import Report
from act_training.schema import DataSource

MIN_CAPTION_SIMILARITY = 0.5  # the Jaccard index of two captions' stems, from which they are one sound
MIN_EXAMPLES_TO_HOLD_OUT = 3
MAX_WORDS = 20
_VAGUE_WORDS = {"someone", "somebody", "something", "person", "sound", "sounds", "noise", "heard"}
_STOP_WORDS = FUNCTION_WORDS | _VAGUE_WORDS

Stems = frozenset[str]


@dataclass(frozen=True)
class NewSound:
    """One sound to teach. Every example has a caption."""

    name: str
    examples: tuple[Example, ...]

    @property
    def caption(self) -> str:
        return _most_common_caption(self.examples)

    def held_out(self, share: float) -> list[Example]:
        if not share or len(self.examples) < MIN_EXAMPLES_TO_HOLD_OUT:
            return []
        _, held_out = hold_out(self.examples, max(1, round(share * len(self.examples))))
        return held_out


def find_new_sounds(source: DataSource, report: Report) -> tuple[list[NewSound], list[Problem]]:
    found = check(find_examples(source, for_training=True), report)
    examples = []
    for example in found.examples:
        if captions := _normalised_captions(example):
            examples.append(replace(example, captions=captions))
        else:
            found.problems.append(
                Problem(ProblemKind.UNLABELLED, f"{example.path}: its caption has no words")
            )
    return group_examples(examples), found.problems


def group_examples(examples: Sequence[Example]) -> list[NewSound]:
    labelled = _group_by_labels(example for example in examples if example.labels)
    captioned = _group_by_captions([example for example in examples if not example.labels])
    if len(labelled) == 1 and not captioned:
        # The name of a single folder of captioned files, such as audio/, says nothing of what they are.
        regrouped = _group_by_captions(labelled[0].examples)
        if len(regrouped) > 1:
            return _merge_same_names(regrouped)
    return _merge_same_names(labelled + captioned)


def _normalised_captions(example: Example) -> tuple[str, ...]:
    captions = example.captions or [caption_from(example.labels)]
    word_lists = [split_words(caption)[:MAX_WORDS] for caption in captions]
    return tuple(" ".join(words) for words in word_lists if words)


def _group_by_labels(examples: Iterable[Example]) -> list[NewSound]:
    groups: dict[str, list[Example]] = {}
    for example in examples:
        groups.setdefault(caption_from(example.labels), []).append(example)
    return [NewSound(" and ".join(map(name_of, group[0].labels)), tuple(group)) for group in groups.values()]


def _group_by_captions(examples: Sequence[Example]) -> list[NewSound]:
    """Greedy clustering. From the most common wording down, each joins the nearest centre or becomes one."""
    wordings = [_content_stems(example.captions[0]) for example in examples]
    counts = Counter(wordings)
    groups: dict[Stems, list[Example]] = {}  # by centre
    centre_of = {}
    for wording in sorted(counts, key=lambda one: (-counts[one], len(one), sorted(one))):
        centre = max(groups, key=lambda candidate: _jaccard(candidate, wording), default=None)
        if centre is None or _jaccard(centre, wording) < MIN_CAPTION_SIMILARITY:
            centre = wording
            groups[centre] = []
        centre_of[wording] = centre
    for example, wording in zip(examples, wordings, strict=True):
        groups[centre_of[wording]].append(example)
    return [NewSound(_most_common_caption(group).capitalize(), tuple(group)) for group in groups.values()]


def _merge_same_names(sounds: Iterable[NewSound]) -> list[NewSound]:
    merged: dict[str, NewSound] = {}
    for sound in sounds:
        key = sound.name.casefold()
        known = merged.get(key, NewSound(sound.name, ()))
        merged[key] = replace(known, examples=known.examples + sound.examples)
    return list(merged.values())


def _content_stems(caption: str) -> Stems:
    words = split_words(caption)
    content_words = [word for word in words if word not in _STOP_WORDS]
    return frozenset(stems(content_words or words))


def _jaccard(one: Stems, other: Stems) -> float:
    return len(one & other) / len(one | other)


def _most_common_caption(examples: Sequence[Example]) -> str:
    [(caption, _)] = Counter(example.captions[0] for example in examples).most_common(1)
    return caption
