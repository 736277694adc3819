"""Draw the decoder's examples: a scene, the cues that a tagger might give for it, and its caption."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from random import Random
from typing import NamedTuple

from act_core.attributes import names
from act_core.captioning.cues import LENGTHS_S, SPEAKERS
from act_core.class_ids import ENVIRONMENTS, MUSIC, SPEECH
from act_core.models.bridges import LENGTH, Cue
from act_core.models.vocabulary import END, LABEL, START, Vocabulary
from act_core.ontology import ClassId, audioset
from act_core.options import Style
from act_training.builtin.held_out import HeldOutScores
from act_training.builtin.text import composition
from act_training.builtin.text.attribute_noise import random_attributes, random_duration_s
from act_training.builtin.text.confusions import Hearing, hearings_by_sound
from act_training.builtin.text.grammar import with_s
from act_training.builtin.text.people import (
    MOST_SOUNDS,
    are_related,
    described_scenes,
    is_covered,
    is_distinct,
    read_captions,
    without_speaker,
)
from act_training.builtin.text.phrases import (
    Manner,
    effect_phrases,
    families,
    family_of,
    manner_of,
    phrases,
    phrases_of,
)
from act_training.builtin.text.scenes import THROUGHOUT, Scene, Sound
from act_training.builtin.text.tag_noise import Tagger, TagNoise
from act_training.data.corpus import ancestors, parse_labels, read_label_sets
from act_training.errors import TrainingError
from act_training.schema import BuiltinDecoder

TAGGER_SHARES = {Tagger.BUILTIN: 0.3, Tagger.FUSED: 0.4, Tagger.AUDIOSET: 0.2, Tagger.CERTAIN: 0.1}
# The tags alone tell of speech, so that removing them leaves the sounds behind it.
SPEECH_CATEGORIES = ("VOXMale", "VOXFem", "VOXChld", "VOXMisc", "CRWDConv", "CRWDWalla")
FIRST_CLAUSE_SHARE = 0.5
PEOPLES_CLAUSE_SHARE = 0.6  # of the rest
VOICE_FIRST_SHARE = 0.4
UNKNOWN_SPEAKER_SHARE = 0.15
# A real clip is called by its family's name if its own kind scores less than this, or this share of the best.
DOUBTFUL_SCORE = 0.12
DOUBTFUL_SHARE = 0.6
# No wording can mend a sure mistake, and learning from all of them makes the decoder doubt what is right.
SURE_MISTAKE_SCORE = 0.35
SURE_MISTAKE_SHARE = 0.2
# These say where or how something sounds, and are named only when there is nothing else.
QUALITIES = ENVIRONMENTS.union(parse_labels("Distortion|Effects unit|Chorus effect|Echo|Noise|Vibration"))


class TextExample(NamedTuple):
    cues: list[Cue]
    parts: list[composition.Part]
    style: Style

    @property
    def words(self) -> list[str]:
        return [word for part in self.parts for word in part.text.split()]


class CaptionSampler:
    def __init__(self, corpus: Path, recipe: BuiltinDecoder, held_out: HeldOutScores) -> None:
        self._recipe = recipe
        self._scenes = described_scenes(read_captions(corpus), recipe.min_word_count)
        if not self._scenes:
            raise TrainingError(f"{corpus / 'text'}: there are too few captions to learn their grammar from")
        # Longer captions lose more clauses to the filters, so they are drawn more often.
        self._scene_weights = list(accumulate(len(scene.sounds) for scene in self._scenes))
        self._peoples_sounds: dict[str, list[Sound]] = defaultdict(list)
        for sound in (sound for scene in self._scenes for sound in scene.sounds):
            if sound.class_ids <= {sound.name, *ancestors([sound.name])}:
                self._peoples_sounds[sound.name].append(sound)

        self._hearings = hearings_by_sound(corpus, held_out)
        self._recorded = sorted(self._hearings)
        self._recorded_weights = list(accumulate(len(self._hearings[one]) ** 0.6 for one in self._recorded))
        label_sets = read_label_sets(corpus)
        self._label_sets = list(label_sets)
        self._label_set_weights = list(accumulate(clip_count**0.5 for clip_count in label_sets.values()))
        self._noise = TagNoise(label_sets, self._hearings)
        self._heard_effects = sorted(self._noise.heard.keys() & effect_phrases().keys())

        self.cues = (
            *_attribute_cue_names(),
            *(one for one in held_out.cat_ids if one not in SPEECH_CATEGORIES),
        )
        self.vocabulary = _vocabulary(self._scenes)
        self._known_cues = {*self.cues, *audioset().ids}

    def sample(self, random: Random) -> TextExample:
        [tagger] = random.choices(list(TAGGER_SHARES), list(TAGGER_SHARES.values()))
        if random.random() >= self._recipe.composed_share:
            scene = self._described_scene(tagger, random)
        else:
            composers = [self._real_clip, self._any_class, self._sequence, self._mixture]
            [compose] = random.choices(composers, [0.35, 0.35, 0.2, 0.1])
            if compose == self._real_clip:
                tagger = Tagger.BUILTIN if random.random() < 0.7 else Tagger.FUSED
            scene = compose(tagger, random)
        scene = replace(scene, attributes=random_attributes(scene, random))
        cues = [cue for cue in self._noise.cues(scene, tagger, random) if cue.name in self._known_cues]
        if random.random() < self._recipe.label_share:
            return TextExample(cues, composition.label(scene), "label")
        return TextExample(cues, composition.sentence(scene, random), "sentence")

    def _described_scene(self, tagger: Tagger, random: Random) -> Scene:
        """One that a person described. It gains a clause for each label that no clause is left for."""
        [scene] = random.choices(self._scenes, cum_weights=self._scene_weights)
        sounds = list(scene.sounds)
        for label in sorted(scene.labels - ancestors(scene.labels) - QUALITIES):
            if len(sounds) < MOST_SOUNDS and not is_covered(label, sounds):
                [name] = random.choices([SPEECH, *SPEAKERS], [1, 6, 2, 1]) if label == SPEECH else [label]
                sounds = _with_sound(sounds, replace(self._sound(name, random), place=sounds[-1].place))
        if sounds[-1].place == 0 and random.random() < VOICE_FIRST_SHARE:
            sounds.sort(key=lambda sound: SPEECH not in sound.class_ids)
        if random.random() < (0.5 if tagger is Tagger.CERTAIN else 0.25):  # the times often show no order
            sounds = _distinct([replace(sound, place=0) for sound in sounds])
        if random.random() < (0.5 if tagger is Tagger.CERTAIN else UNKNOWN_SPEAKER_SHARE):
            sounds = _distinct([without_speaker(sound) for sound in sounds])
        return Scene(_with_background(sounds, 0.1, random), scene.labels, random_duration_s(sounds, random))

    def _real_clip(self, tagger: Tagger, random: Random) -> Scene:
        """One sound, however the tagger heard it. Where it was wrong, the caption says only what is true."""
        [name] = random.choices(self._recorded, cum_weights=self._recorded_weights)
        hearing = random.choice(self._hearings[name])
        name = _best_heard(hearing)
        sound = replace(self._sound(name, random), hearing=hearing)
        rivals = hearing.tags if name in audioset() or name.islower() else hearing.categories
        best_rival = max((score for one, score in rivals.items() if not are_related(one, name)), default=0)
        is_doubtful = hearing.score_of(name) < max(DOUBTFUL_SCORE, DOUBTFUL_SHARE * best_rival)
        if is_doubtful and best_rival >= SURE_MISTAKE_SCORE and random.random() >= SURE_MISTAKE_SHARE:
            return self._real_clip(tagger, random)
        is_helped = tagger is Tagger.FUSED and name in audioset()  # the other tagger hears it
        if is_doubtful and not is_helped and (family := family_of(name)):
            sound = replace(sound, clause=family.phrases.clauses[0], phrases=family.phrases)
            sound = replace(sound, class_ids=sound.class_ids - set(SPEAKERS))
        duration_s = hearing.duration_s if random.random() < 0.7 else random_duration_s([sound], random)
        return Scene((sound,), duration_s=duration_s)

    def _any_class(self, tagger: Tagger, random: Random) -> Scene:
        """However rare it is, or an effect that the tagger got right."""
        if self._heard_effects and random.random() < 0.5:
            name = random.choice(self._heard_effects)
            hearing = _surer(random.choice(self._noise.heard[name]), name, random)
            return Scene(
                (replace(self._sound(name, random), hearing=hearing),), duration_s=hearing.duration_s
            )
        sound = self._sound(random.choice(audioset().ids), random)
        return Scene((sound,), duration_s=random_duration_s([sound], random))

    def _sequence(self, tagger: Tagger, random: Random) -> Scene:
        """Unrelated sounds in turn, as in an edited or a long recording, perhaps over one that goes on."""
        sounds: list[Sound] = []
        for _ in range(3 if random.random() < 0.3 else 2):
            sounds = _with_sound(sounds, replace(self._some_sound(random), place=len(sounds)))
        if len(sounds) == 2 and random.random() < 0.25:
            bed = self._some_sound(random)
            if manner_of(bed.name) in (Manner.CONTINUOUS, Manner.MUSIC):
                sounds = _with_sound(sounds, replace(bed, place=THROUGHOUT))
        return Scene(tuple(sounds), duration_s=60 if random.random() < 0.3 else 10)

    def _mixture(self, tagger: Tagger, random: Random) -> Scene:
        """Sounds at once: any two, or those of one of AudioSet's clips, which is where music is."""
        if random.random() < 0.4:
            sounds = _distinct([self._some_sound(random), self._some_sound(random)])
            return Scene(_with_background(sounds, 0.5, random), duration_s=random_duration_s(sounds, random))
        [label_set] = random.choices(self._label_sets, cum_weights=self._label_set_weights)
        kinds = sorted(set(label_set) - ancestors(label_set) - QUALITIES) or list(label_set)
        random.shuffle(kinds)
        kinds.sort(key=lambda one: manner_of(one) is not Manner.SPEECH)  # people mention a voice first
        by_family = {family_of(kind) or kind: kind for kind in kinds}
        sounds = _distinct([self._sound(kind, random) for kind in by_family.values()])[:MOST_SOUNDS]
        return Scene(tuple(sounds), frozenset(label_set), random_duration_s(sounds, random))

    def _some_sound(self, random: Random) -> Sound:
        draw = random.random()
        if draw < 0.15:
            return self._sound(random.choice([SPEECH, *SPEAKERS, MUSIC]), random)
        [name] = random.choices(self._recorded, cum_weights=self._recorded_weights)
        if draw < 0.3 or name not in self._noise.heard:
            name = random.choice([one for one in random.sample(audioset().ids, 12) if one not in QUALITIES])
            return self._sound(name, random)
        hearing = random.choice(self._noise.heard[name])
        return replace(self._sound(_best_heard(hearing), random), hearing=hearing)

    def _sound(self, name: str, random: Random) -> Sound:
        entry = phrases_of(name)
        link = random.choice(["and", "and", "while", "as"])
        class_ids = frozenset([name] if name in audioset() else [])
        if name in SPEAKERS:
            class_ids |= {SPEECH}
        if random.random() < FIRST_CLAUSE_SHARE:
            clause = entry.clauses[0]
        elif len(self._peoples_sounds.get(name, ())) >= 20 and random.random() < PEOPLES_CLAUSE_SHARE:
            clause = random.choice(self._peoples_sounds[name]).clause
        else:
            clause = random.choice(entry.clauses)
        return Sound(name, clause, entry, class_ids, link=link)


def _best_heard(hearing: Hearing) -> str:
    """Of the things that a clip truly is, the one that the tagger scores highest."""
    kinds: list[ClassId] = [label for label in hearing.labels if label not in ancestors(hearing.labels)]
    return max([*reversed(hearing.effects), *kinds], key=hearing.score_of)


def _surer(hearing: Hearing, effect: str, random: Random) -> Hearing:
    """The shipped head knows more sources than any held-out one did, and so is more often sure."""
    if effect not in hearing.categories:
        return hearing
    doubt = random.uniform(0.15, 0.9)
    categories = {one: doubt * score for one, score in hearing.categories.items()}
    categories[effect] += 1 - doubt
    return hearing._replace(categories=categories)


def _with_sound(sounds: Sequence[Sound], sound: Sound) -> list[Sound]:
    return [*sounds, sound] if is_distinct(sound, sounds) else list(sounds)


def _distinct(sounds: Sequence[Sound]) -> list[Sound]:
    kept: list[Sound] = []
    for sound in sounds:
        kept = _with_sound(kept, sound)
    places = sorted({sound.place for sound in kept})
    return [replace(sound, place=places.index(sound.place)) for sound in kept]


def _with_background(sounds: Sequence[Sound], share: float, random: Random) -> tuple[Sound, ...]:
    """In this share of pairs, the second goes on behind the first."""
    if len(sounds) == 2 and sounds[1].place == 0 and sounds[1].class_ids and random.random() < share:
        return sounds[0], replace(sounds[1], is_background=True)
    return tuple(sounds)


def _attribute_cue_names() -> list[str]:
    values = {
        LENGTH: tuple(LENGTHS_S),
        **names.CHOICES,
        names.COUNT: tuple(map(str, range(1, names.MAX_COUNT + 1))),
        names.KEY: ("major", "minor"),
        names.TEMPO_BPM: ("slow", "moderate", "fast"),
    }
    return [f"{name}={value}" for name in values for value in values[name]]


def _vocabulary(scenes: Sequence[Scene]) -> Vocabulary:
    """The words of people's clauses, and every word that can be composed."""
    entries = [*phrases().values(), *effect_phrases().values(), *(family.phrases for family in families())]
    texts = [text for entry in entries for text in (*entry.clauses, entry.label)]
    texts += [f"{entry.noun} {with_s(entry.noun)}" for entry in entries if entry.noun]
    texts += {sound.clause for scene in scenes for sound in scene.sounds}
    words = {word for text in (*texts, *composition.WORDS) for word in text.split()}
    return Vocabulary([START, END, LABEL, *sorted(words)])
