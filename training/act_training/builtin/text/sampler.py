"""Draw the decoder's examples: AudioCaps' training captions, composed sentences, and short labels."""

import re
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import NamedTuple

from act_core.captioning.selection import MOST_SOUNDS, SPEAKERS, Selector
from act_core.class_ids import SPEECH
from act_core.models.bridges import Sound
from act_core.models.vocabulary import LABEL, Vocabulary
from act_core.ontology import ClassId, audioset
from act_core.options import Style
from act_training.builtin.text.audiocaps import aligned_versions, plain_words
from act_training.builtin.text.composition import AlignedCaption, Order, compose_label, compose_sentence
from act_training.builtin.text.lexicon import Lexicon
from act_training.builtin.text.phrases import phrases
from act_training.builtin.text.tag_noise import TagNoise
from act_training.data.corpus import parse_labels, read_label_sets, read_rows
from act_training.schema import BuiltinDecoder

MAX_WORDS = 18
VOICES = (SPEECH, *SPEAKERS)
# Captions say "a dog barks": not "a dog is barking", "a dog barking" or "the bark of a dog".
_NOT_SIMPLE_PRESENT = re.compile(r"\b((?!\w*thing\b)\w*[aeiouy]\w*ing|of)\b")


class TextExample(NamedTuple):
    sounds: list[Sound]
    caption: AlignedCaption
    style: Style


class CaptionSampler:
    def __init__(self, corpus: Path, recipe: BuiltinDecoder) -> None:
        self._recipe = recipe
        self._selector = Selector(audioset())
        rows = read_rows(corpus / "text" / "audiocaps_train.csv.gz", "caption", "labels")
        word_lists = [plain_words(row["caption"]) for row in rows]
        self._audiocaps_label_sets = [parse_labels(row["labels"]) for row in rows]
        self.lexicon = Lexicon(word_lists)

        captions = []
        for words, labels in zip(word_lists, self._audiocaps_label_sets, strict=True):
            if len(words) <= MAX_WORDS and not _NOT_SIMPLE_PRESENT.search(" ".join(words)):
                versions = aligned_versions(words, labels, self.lexicon)
                captions += [caption for caption in versions if len(caption.order) <= MOST_SOUNDS]
        self.vocabulary = _vocabulary(captions, recipe.min_word_count)
        known_words = set(self.vocabulary.words)
        self._audiocaps = [caption for caption in captions if known_words.issuperset(caption.words)]

        label_sets = read_label_sets(corpus)
        self._audioset_label_sets = list(label_sets)
        self._cumulative_weights = list(accumulate(clip_count**0.6 for clip_count in label_sets.values()))
        self._tag_noise = TagNoise(label_sets, self.lexicon)

    def sample(self, random: Random) -> TextExample:
        if random.random() < self._recipe.composed_share:
            caption = compose_sentence(self._random_order(random), random)
        else:
            caption = random.choice(self._audiocaps)
        sounds = self._tag_noise(caption, random)
        if random.random() >= self._recipe.label_share:
            return TextExample(sounds, caption, "sentence")
        strongest_first = [sound.class_id for sound in sounds if sound.class_id in caption.order]
        label = compose_label({class_id: caption.order[class_id] for class_id in strongest_first})
        return TextExample(sounds, label, "label")

    def _random_order(self, random: Random) -> Order:
        """Sounds for a composed sentence, as the pipeline would select them from a tagger's scores."""
        draw = random.random()  # chooses where the classes come from, and whether they are a sequence
        unrelated = random.sample(audioset().ids, 3)
        if draw < 0.15:
            class_ids = unrelated[:1]
        elif draw < 0.25:
            [label_set] = random.choices(self._audioset_label_sets, cum_weights=self._cumulative_weights)
            class_ids = list(label_set)
        elif draw < 0.45:
            class_ids = list(random.choice(self._audiocaps_label_sets))
            second_clip = random.choice(self._audiocaps_label_sets)
            class_ids += random.choice([(), (), second_clip])
        else:
            class_ids = unrelated if random.random() < 0.25 else unrelated[:2]
            if random.random() < 0.2:
                class_ids.append(SPEECH)

        selected = self._select(class_ids, random)
        if draw >= 0.72:
            return {class_id: min(place, random.randint(1, 2)) for place, class_id in enumerate(selected)}
        # People tend to mention a voice first.
        selected.sort(key=lambda class_id: random.random() + (0 if class_id in VOICES else 0.5))
        return dict.fromkeys(selected, 0)

    def _select(self, class_ids: Sequence[ClassId], random: Random) -> list[ClassId]:
        with_speakers = [random.choice(VOICES) if class_id == SPEECH else class_id for class_id in class_ids]
        scores = {class_id: random.uniform(0.8, 1) for class_id in with_speakers}
        return [choice.class_id for choice in self._selector.choose(scores)]


def _vocabulary(captions: Sequence[AlignedCaption], min_count: int) -> Vocabulary:
    """The captions' common words, and every word that a composed caption can have."""
    texts = [" ".join(caption.words) for caption in captions]
    composed = [LABEL, "and then while as", *(" ".join(entry.words) for entry in phrases().values())]
    return Vocabulary.from_captions(texts + composed * min_count, min_count=min_count)
