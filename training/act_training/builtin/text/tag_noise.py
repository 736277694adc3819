"""From a scene to the cues that the pipeline might read of it, behind any of several kinds of tagger."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import Enum
from random import Random

from act_core.captioning.cues import SPEAKERS, attribute_cues, category_cues, leading_tags
from act_core.class_ids import ENVIRONMENTS, MUSIC, SPEECH
from act_core.models.bridges import Cue
from act_core.ontology import ClassId, audioset
from act_training.builtin.text.confusions import HEARD_SCORE, Hearing
from act_training.builtin.text.people import is_covered
from act_training.builtin.text.phrases import Family, family_of
from act_training.builtin.text.scenes import THROUGHOUT, Scene, Sound
from act_training.data.corpus import ancestors

Interval = tuple[float, float]  # as fractions of the clip
Scores = dict[str, float]

CO_OCCURRING = 8  # classes for each
CLEAR_SPEAKER_SHARE = 0.66  # of a man's, a woman's and a child's scores together
WITHOUT_CATEGORIES_SHARE = 0.2
STRAY_TIME_SHARE = 0.3  # of the wrong guesses at a sound, which hold for only a part of it
FALSE_ALARM_SHARE = 0.35
FALSE_BACKGROUND_SHARE = 0.05
TIME_JITTER = 0.03


class Tagger(Enum):
    BUILTIN = "the real scores of a clip of that sound"
    AUDIOSET = "one that scores the labels of AudioSet's clips, and those that often come with them"
    FUSED = "the mean of those two"
    CERTAIN = "one that scores the labels and nothing else"


class TagNoise:
    def __init__(
        self, label_sets: Mapping[tuple[ClassId, ...], int], hearings: Mapping[str, Sequence[Hearing]]
    ) -> None:
        """`label_sets` counts the labels that occur together in AudioSet."""
        together: dict[ClassId, Counter[ClassId]] = defaultdict(Counter)
        for labels, clip_count in label_sets.items():
            for label in labels:
                together[label].update(dict.fromkeys(labels, clip_count))
        self._co_occurring = {
            label: {other: count / counts[label] for other, count in counts.most_common(CO_OCCURRING)}
            for label, counts in together.items()
        }
        self._rivals: dict[Family | None, list[ClassId]] = defaultdict(list)  # second guesses at one sound
        for class_id in audioset().ids:
            self._rivals[family_of(class_id)].append(class_id)
        self.heard = {
            sound: heard
            for sound, all_hearings in hearings.items()
            if (heard := [one for one in all_hearings if one.score_of(sound) >= HEARD_SCORE])
        }
        self._any_hearing = [one for all_hearings in hearings.values() for one in all_hearings[:20]]

    def cues(self, scene: Scene, tagger: Tagger, random: Random) -> list[Cue]:
        tags: Scores = {}
        categories: Scores = {}
        times: dict[ClassId, Interval] = {}
        background: set[ClassId] = set()
        intervals = _random_intervals(scene, random)
        gains = _random_gains(scene, tagger, random)
        for sound, interval, gain in zip(scene.sounds, intervals, gains, strict=True):
            hearing = sound.hearing or self._hearing_of(sound, random)
            own = sound.class_ids | ancestors(sound.class_ids)
            scores = self._scores(sound, hearing, scene.labels, tagger, random)
            if len(gains) > 1:
                gain = max(gain, _least_score(sound, tagger, random) / _own_score(sound, scores))
            for class_id, score in scores.items():
                if gain * score > tags.get(class_id, 0):
                    tags[class_id] = min(1, gain * score)
                    is_stray = random.random() < STRAY_TIME_SHARE and (class_id not in own or len(gains) == 1)
                    times[class_id] = _part_of(interval, random) if is_stray else interval
            times |= dict.fromkeys(sound.class_ids.intersection(SPEAKERS), interval)
            if sound.is_background:
                background.add(max(scores, key=scores.__getitem__))
            for cat_id, score in self._categories(sound, hearing, random).items():
                categories[cat_id] = categories.get(cat_id, 0) + score * gain / sum(gains)

        _add_unsaid_labels(tags, times, scene, tagger, random)
        if tagger is not Tagger.CERTAIN:
            self._add_false_alarm(tags, times, random)
            sharpness = random.uniform(0.8, 1.2)
            tags = {class_id: score**sharpness for class_id, score in tags.items()}
        _set_speakers(tags, scene, tagger, random)

        if not background and random.random() < FALSE_BACKGROUND_SHARE:  # there is nothing in front of it
            background = {max(tags, key=tags.__getitem__)}

        whole = times.get(SPEECH, (0, 1))
        cues = [
            Cue(class_id, score, *_jitter(times.get(class_id, whole), random), class_id in background)
            for class_id, score in leading_tags(tags).items()
        ]
        needs_categories = any(sound.name not in audioset() for sound in scene.sounds)
        has_head = tagger in (Tagger.BUILTIN, Tagger.FUSED) and random.random() >= WITHOUT_CATEGORIES_SHARE
        if needs_categories or has_head:
            cues += category_cues(categories)
        return cues + attribute_cues(scene.attributes, scene.duration_s)

    def _add_false_alarm(self, tags: Scores, times: dict[ClassId, Interval], random: Random) -> None:
        """Faint tags of some other sound, such as a smoke alarm for a moment of birdsong."""
        if not self._any_hearing or random.random() >= FALSE_ALARM_SHARE:
            return
        other = {SPEECH: 1.2} if random.random() < 0.25 else random.choice(self._any_hearing).tags
        gain = random.uniform(0.05, 0.35) * min(0.65, max(tags.values())) / min(1, max(other.values()))
        interval = _part_of((0, 1), random) if random.random() < 0.6 else (0, 1)
        for class_id in sorted(other.keys() - tags.keys()):
            tags[class_id], times[class_id] = gain * other[class_id], interval

    def _hearing_of(self, sound: Sound, random: Random) -> Hearing | None:
        candidates = [one for one in (sound.name, *sorted(sound.class_ids)) if one in self.heard]
        return random.choice(self.heard[candidates[0]]) if candidates else None

    def _categories(self, sound: Sound, hearing: Hearing | None, random: Random) -> Scores:
        """A sound that the tagger never learnt gets a faint guess at some other."""
        if hearing or not self._any_hearing:
            return hearing.categories if hearing else {}
        doubt = random.random()
        return {one: doubt * score for one, score in random.choice(self._any_hearing).categories.items()}

    def _scores(
        self,
        sound: Sound,
        hearing: Hearing | None,
        labels: Collection[ClassId],
        tagger: Tagger,
        random: Random,
    ) -> Scores:
        if hearing and (tagger is Tagger.BUILTIN or not sound.class_ids):
            scores = dict(hearing.tags)
            if not sound.hearing:  # the clip stands in for only one of the clause's classes
                for class_id in sorted(sound.class_ids - scores.keys()):
                    scores[class_id] = random.uniform(0.1, 0.7) * max(hearing.tags.values())
            return scores
        if tagger is Tagger.CERTAIN:
            found = {sound.name, *sound.class_ids.intersection([SPEECH, *labels])}
            return dict.fromkeys(sorted(found | ancestors(found) if random.random() < 0.3 else found), 1.0)

        scores = self._audioset_scores(sound, labels, random)
        if tagger is Tagger.AUDIOSET or not self._any_hearing:
            return scores
        if hearing and (sound.hearing or SPEECH in sound.class_ids or random.random() < 0.6):
            other = hearing.tags
        else:  # in a busy scene, or for a class that it lacks, the built-in tagger is often wrong
            doubt = random.uniform(0, max(scores.values()))
            other = {one: doubt * score for one, score in random.choice(self._any_hearing).tags.items()}
        return {
            one: (scores.get(one, 0) + other.get(one, 0)) / (2 if one in other or hearing else 1)
            for one in scores | other
        }

    def _audioset_scores(self, sound: Sound, labels: Collection[ClassId], random: Random) -> Scores:
        """A class that people hear, and that AudioSet's labels leave out, scores lower."""
        is_labelled = not labels or not sound.class_ids.isdisjoint(labels)
        strength = random.uniform(0.35, 0.95) if is_labelled else random.uniform(0.12, 0.55)
        if SPEECH in sound.class_ids:  # which every tagger finds easily
            strength = random.uniform(0.55, 0.98)
        scores: Scores = {}
        for class_id in sorted(sound.class_ids):
            is_chief = class_id in (sound.name, SPEECH) or class_id in labels
            own = strength * random.uniform(0.7 if is_chief else 0.25, 1)
            for other, share in self._co_occurring.get(class_id, {}).items():
                # Speech and music come with anything, and a tagger hears whether they are there.
                weight = 0.2 if other in (SPEECH, MUSIC) else 1.3
                scores[other] = max(
                    scores.get(other, 0), own * min(1.1, weight * share * random.random() * 1.4)
                )
            for ancestor in audioset().ancestors(class_id):
                scores[ancestor] = max(scores.get(ancestor, 0), own * random.uniform(0.2, 1.25))
            scores[class_id] = own
            if MUSIC in audioset().ancestors(class_id):  # that it is music is surer than what kind
                scores[MUSIC] = max(own, random.uniform(0.4, 0.95))
                scores[class_id] *= random.uniform(0.5, 1)
        if sound.name in scores and SPEECH not in sound.class_ids:
            for rival in random.choices(self._rivals[family_of(sound.name)], k=random.randint(0, 4)):
                scores.setdefault(rival, scores[sound.name] * random.uniform(0.1, 0.7))
        return {class_id: min(score, 0.99) for class_id, score in scores.items()}


def _least_score(sound: Sound, tagger: Tagger, random: Random) -> float:
    """For a sound that is named beside another. Fusion halves the score of one that only one tagger hears."""
    if SPEECH in sound.class_ids:
        return random.uniform(0.3, 0.5)
    return random.uniform(0.25, 0.4) if tagger is Tagger.BUILTIN else random.uniform(0.12, 0.25)


def _own_score(sound: Sound, scores: Scores) -> float:
    """An effect that has no class is heard by its category, and its tags stay as they are."""
    return max((scores.get(class_id, 0) for class_id in sound.class_ids), default=0) or 1


def _add_unsaid_labels(
    tags: Scores, times: dict[ClassId, Interval], scene: Scene, tagger: Tagger, random: Random
) -> None:
    """The clip's labels that no clause speaks of: mostly more general ones, and the place."""
    said = {class_id for sound in scene.sounds for class_id in sound.class_ids}
    best = max(tags.values())
    for label in sorted(scene.labels - said):
        is_minor = label in ENVIRONMENTS or is_covered(label, scene.sounds)
        share = 1 if tagger is Tagger.CERTAIN else random.uniform(0.02, 0.8 if is_minor else 0.2)
        tags[label] = max(tags.get(label, 0), share * best)
        times.setdefault(label, (0, 1))


def _set_speakers(tags: Scores, scene: Scene, tagger: Tagger, random: Random) -> None:
    """The caption says who speaks only if one of the speakers' scores clearly leads."""
    said = sorted({one for sound in scene.sounds for one in sound.class_ids if one in SPEAKERS})
    is_spoken = any(SPEECH in sound.class_ids for sound in scene.sounds)
    if not is_spoken and tagger is Tagger.BUILTIN:
        return
    speech = max(tags.get(one, 0) for one in (SPEECH, *said))
    for speaker in SPEAKERS:
        tags.pop(speaker, None)
    if not speech or (not said and (tagger is Tagger.CERTAIN or random.random() < 0.2)):
        return
    tags[SPEECH] = speech
    if len(said) > 1:
        lowest = 0.6 if scene.places == 1 else 0.35
        tags |= {speaker: speech * random.uniform(lowest, 1) for speaker in said}
        return
    if said:
        share = 1 - (1 - CLEAR_SPEAKER_SHARE) * random.random() ** 2 * (tagger is not Tagger.CERTAIN)
    else:
        share = random.uniform(0.4, CLEAR_SPEAKER_SHARE if is_spoken else 1)
    first = said[0] if said else random.choice(SPEAKERS)
    second, third = random.sample([speaker for speaker in SPEAKERS if speaker != first], 2)
    rest = (1 - share) * random.uniform(0.6, 1)
    tags |= {first: share * speech, second: rest * speech, third: (1 - share - rest) * speech}


def _random_gains(scene: Scene, tagger: Tagger, random: Random) -> list[float]:
    """Sounds mask each other, and a voice masks most. What is said first is most often the strongest."""
    if tagger is Tagger.CERTAIN or len(scene.sounds) == 1:
        return [1.0] * len(scene.sounds)
    if scene.places > 1:
        return [random.uniform(0.45, 0.9) for _ in scene.sounds]
    is_voice = [SPEECH in sound.class_ids for sound in scene.sounds]
    lowest = [0.75 if one else 0.3 for one in is_voice] if any(is_voice) else [0.75, 0.45, 0.45]
    return [random.uniform(gain, 1) for gain in lowest[: len(is_voice)]]


def _random_intervals(scene: Scene, random: Random) -> list[Interval]:
    places = scene.places
    changes = [(place + random.uniform(-0.35, 0.35)) / places for place in range(1, places)]
    boundaries = [0, *changes, 1]
    intervals = []
    for sound in scene.sounds:
        if sound.place == THROUGHOUT or sound.is_background:
            intervals.append((0.0, 1.0))
            continue
        start, end = boundaries[sound.place : sound.place + 2]
        if random.random() < 0.5:
            intervals.append((start, end))
        elif sum(other.place == sound.place for other in scene.sounds) == 1:
            intervals.append(_part_of((start, end), random))
        else:  # simultaneous sounds share the middle of their place
            length = end - start
            intervals.append(
                (start + random.uniform(0, 0.42) * length, end - random.uniform(0, 0.42) * length)
            )
    return intervals


def _part_of(interval: Interval, random: Random) -> Interval:
    start, end = interval
    length = (end - start) * random.uniform(0.1, 0.9)
    onset = random.choice([start, end - length, random.uniform(start, end - length)])
    return onset, onset + length


def _jitter(interval: Iterable[float], random: Random) -> Interval:
    start, end = sorted(min(1, max(0, time + random.gauss(0, TIME_JITTER))) for time in interval)
    return start, end
