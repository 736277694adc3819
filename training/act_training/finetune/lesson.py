"""What a set of examples teaches: new sounds, what those are not, and a way of writing."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from act_core.models.spelling import capitalised
from act_core.models.vocabulary import split_words
from act_core.ontology import find_category
from act_core.text import count_of
from act_training.data.check import check
from act_training.data.examples import Example, FoundExamples, Problem, ProblemKind, find_examples
from act_training.data.labels import caption_from, category_in, is_counter_label, name_of, without_category
from act_training.errors import TrainingError
from act_training.progress import Report
from act_training.schema import DataSource, Teach

MIN_CAPTIONS_OF_A_STYLE = 10  # fewer different captions than this are the names of sounds
MIN_REPEATS_OF_A_SOUND = 5  # among more, a caption or a label must come this often to be one
MAX_WORDS = 40
MAX_SOUNDS = 1_000


@dataclass(frozen=True)
class NewSound:
    """One sound to teach. Every example has a caption."""

    name: str
    examples: tuple[Example, ...]
    counter_examples: tuple[Example, ...] = ()  # of this sound in particular
    cat_id: str | None = None

    @property
    def caption(self) -> str:
        return _most_common(example.captions[0] for example in self.examples)


@dataclass(frozen=True)
class Lesson:
    sounds: tuple[NewSound, ...] = ()
    free_captions: tuple[Example, ...] = ()  # they teach words for the sounds that the model already hears
    non_events: tuple[Example, ...] = ()  # counter-examples of every sound
    teaches_style: bool = False
    problems: tuple[Problem, ...] = field(default=(), compare=False)

    @property
    def captioned(self) -> list[Example]:
        return [*(example for sound in self.sounds for example in sound.examples), *self.free_captions]

    @property
    def counter_examples(self) -> list[Example]:
        of_sounds = (example for sound in self.sounds for example in sound.counter_examples)
        return list(dict.fromkeys([*of_sounds, *self.non_events]))

    @property
    def examples(self) -> list[Example]:
        return list({example.path: example for example in self.counter_examples + self.captioned}.values())

    def without(self, examples: Iterable[Example]) -> "Lesson":
        paths = {example.path for example in examples}

        def kept(examples: Sequence[Example]) -> tuple[Example, ...]:
            return tuple(example for example in examples if example.path not in paths)

        sounds = tuple(
            replace(sound, examples=kept(sound.examples), counter_examples=kept(sound.counter_examples))
            for sound in self.sounds
        )
        return replace(
            self, sounds=sounds, free_captions=kept(self.free_captions), non_events=kept(self.non_events)
        )

    def describe(self) -> list[str]:
        """A line for each group of examples."""
        lines = []
        for sound in self.sounds:
            facts = [count_of(len(sound.examples), "example")]
            if sound.counter_examples:
                facts.append(count_of(len(sound.counter_examples), "counter-example"))
            if sound.cat_id:
                facts.append(f"category {sound.cat_id}")
            lines.append(f'Sound "{sound.name}": {", ".join(facts)}; captioned "{sound.caption}"')
        if self.non_events:
            lines.append(f"None of these sounds: {count_of(len(self.non_events), 'example')}")
        if self.teaches_style:
            captions = count_of(len(self.captioned), "example")
            lines.append(f'A way of writing: {captions}, such as "{self.captioned[-1].captions[0]}"')
        return lines


def find_lesson(
    source: DataSource, report: Report, *, teach: Teach = "auto", categories: Mapping[str, str] | None = None
) -> Lesson:
    found = usable(find_examples(source, for_training=True), report)
    examples = found.examples
    if source.path.is_dir() and _is_one_folder_of_many_captions(examples):
        examples = [replace(example, labels=()) for example in examples]
    lesson = _with_categories(group_examples(examples, teach), categories or {})
    if len(lesson.sounds) > MAX_SOUNDS:
        raise TrainingError(f"{source.path}: a run can teach {MAX_SOUNDS:,} sounds, and it has more")
    return replace(lesson, problems=(*found.problems, *lesson.problems))


def usable(found: FoundExamples, report: Report) -> FoundExamples:
    """The examples that can be read, each once. A copy of one sound may be another's counter-example."""
    counters_last = sorted(found.examples, key=is_counter_example)
    checked = check(replace(found, examples=counters_last), report, may_repeat=is_counter_example)
    examples = []
    for example in checked.examples:
        captions = tuple(" ".join(one.split()[:MAX_WORDS]) for one in example.captions if _key(one))
        if captions or _key(caption_from(example.labels)):
            examples.append(replace(example, captions=captions))
        else:
            message = f"{example.path}: its caption has no words"
            checked.problems.append(Problem(ProblemKind.UNLABELLED, message))
    return replace(checked, examples=examples)


def group_examples(examples: Sequence[Example], teach: Teach = "auto") -> Lesson:
    """Examples are one sound if they have the same labels or, without labels, the very same caption."""
    if teach == "style":
        examples = [replace(example, labels=()) if example.captions else example for example in examples]
    wanted = [example for example in examples if not is_counter_example(example)]
    distinct = {_key(caption) for example in wanted for caption in example.captions}
    teaches_style = teach == "style" or (teach == "auto" and len(distinct) >= MIN_CAPTIONS_OF_A_STYLE)

    groups: dict[str, list[Example]] = {}
    for example in wanted:
        groups.setdefault(key_of(example), []).append(example)
    sounds = []
    free_captions: list[Example] = []
    for group in groups.values():
        captioned = tuple(_with_caption(example, as_typed=teaches_style) for example in group)
        if teach != "style" and (not teaches_style or _is_sound_among_captions(group)):
            sounds.append(NewSound(_name(group), captioned, cat_id=_cat_id(group)))
        else:
            free_captions += captioned
    lesson = Lesson(tuple(sounds), tuple(free_captions), teaches_style=teaches_style and bool(wanted))
    return _with_counter_examples(lesson, examples)


def is_counter_example(example: Example) -> bool:
    return bool(example.labels) and not _sound_labels(example)


def key_of(example: Example) -> str:
    """What the examples of one sound share."""
    labels = _sound_labels(example)
    return _key(caption_from(map(without_category, labels)) if labels else example.captions[0])


def _is_sound_among_captions(group: Sequence[Example]) -> bool:
    """A label that a few free captions share is only a remark on them."""
    captions = {_key(caption) for example in group for caption in example.captions}
    is_labelled_alike = len(group) > 1 and len(captions) == 1 and bool(group[0].labels)
    return len(group) >= MIN_REPEATS_OF_A_SOUND or not captions or is_labelled_alike


def _key(text: str) -> str:
    return " ".join(word for word in split_words(text.casefold()) if any(map(str.isalnum, word)))


def _label_key(label: str) -> str:
    return _key(caption_from([without_category(label)]))


def _sound_labels(example: Example) -> list[str]:
    return [label for label in example.labels if not is_counter_label(label)]


def _name(group: Sequence[Example]) -> str:
    for labels in filter(None, map(_sound_labels, group)):
        return " and ".join(name_of(without_category(label)) for label in labels)
    return capitalised(_most_common(example.captions[0] for example in group).rstrip("."))


def _cat_id(group: Sequence[Example]) -> str | None:
    stated = [example.cat_id for example in group]
    stated += [category_in(label) or "" for example in group for label in _sound_labels(example)]
    return _most_common(filter(None, stated)) if any(stated) else None


def _with_caption(example: Example, *, as_typed: bool) -> Example:
    """Beside the model's own sentences, a caption begins with a capital as they do."""
    captions = example.captions or [caption_from(map(without_category, _sound_labels(example)))]
    keeps_case = as_typed and example.captions
    return replace(example, captions=tuple(captions if keeps_case else map(capitalised, captions)))


def _with_counter_examples(lesson: Lesson, examples: Sequence[Example]) -> Lesson:
    against: dict[str, list[Example]] = {key_of(sound.examples[0]): [] for sound in lesson.sounds}
    non_events = []
    problems = []
    for example in examples:
        denied = [label[1:] for label in example.labels if label.startswith("-")]
        known = [key for key in map(_label_key, denied) if key in against]
        for key in known:
            against[key].append(example)
        if known or not is_counter_example(example):
            continue
        if against and len(denied) < len(example.labels):
            non_events.append(example)
        else:
            sound = f"{denied[0]!r}, which has no examples" if denied else "every sound, and none is taught"
            message = f"{example.path}: it is a counter-example of {sound}"
            problems.append(Problem(ProblemKind.UNLABELLED, message))
    sounds = tuple(
        replace(sound, counter_examples=tuple(counters))
        for sound, counters in zip(lesson.sounds, against.values(), strict=True)
    )
    return replace(lesson, sounds=sounds, non_events=tuple(non_events), problems=tuple(problems))


def _with_categories(lesson: Lesson, categories: Mapping[str, str]) -> Lesson:
    """`categories` has CatIDs by the sounds' names. They replace those that the examples give."""
    names = {_label_key(sound.name) for sound in lesson.sounds}
    for name in categories:
        if _label_key(name) not in names:
            raise TrainingError(f"categories.{name}: no sound of that name is taught")
    chosen = {_label_key(name): cat_id for name, cat_id in categories.items()}
    sounds = []
    for sound in lesson.sounds:
        cat_id = chosen.get(_label_key(sound.name), sound.cat_id)
        category = find_category(cat_id or "")
        if cat_id and not category:
            raise TrainingError(f"{sound.name}: {cat_id!r} is not a UCS CatID, such as CREAMnstr")
        sounds.append(replace(sound, cat_id=category.cat_id if category else None))
    return replace(lesson, sounds=tuple(sounds))


def _is_one_folder_of_many_captions(examples: Sequence[Example]) -> bool:
    """The name of such a folder, like audio/, says nothing of what is in it."""
    captions = {_key(example.captions[0]) for example in examples if example.captions}
    labels = {example.labels for example in examples}
    return len(labels) == 1 and len(captions) > 1 and all(example.captions for example in examples)


def _most_common(texts: Iterable[str]) -> str:
    [(text, _)] = Counter(texts).most_common(1)
    return text
