"""Fit heads to the user's own recordings, with simulated reverberation and room noise."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from act_core.audio.stream import Samples
from act_core.live.alerts.answers import ANSWER_S, Answers
from act_core.live.alerts.detector import SENSITIVITY_BIAS
from act_core.live.alerts.recordings import RATE_HZ
from act_core.live.alerts.scorer import AlertScorer
from act_core.live.alerts.takes import LEAD_S
from act_core.tagging.alert_head import WINDOW_S, AnswerHead
from act_core.tagging.tagger import Tagger
from act_core.tagging.taught.background import Background
from act_core.tagging.taught.fitting import fit_head
from act_core.tagging.taught.head import TaughtHead
from act_resources import BUILTIN_MODEL

WINDOW_SAMPLES = round(WINDOW_S * RATE_HZ)
HOP_SAMPLES = RATE_HZ // 10
TRAINING_WINDOWS = 48
MIN_SOUND_S = 0.35  # of the sound, in a training window
MARGIN = 1.5  # tuned on sounds of the train split
EMPTY_ROOMS = 24
EMPTY_ROOM_WEIGHT = 10
ANSWER_ENDS_S = (-0.32, 0, 0.32, 0.64, 0.96)  # of an answer's windows, from the alert
ONGOING_SAMPLES = WINDOW_SAMPLES // 2
ANSWER_MARGIN = 1.0


def fit_taught_head(takes: Sequence[Samples], scorer: AlertScorer) -> TaughtHead:
    projection = Background.load(BUILTIN_MODEL)
    assert projection is not None
    positives = _embed(_augmented_windows(takes), scorer.tagger)
    rooms = _embed(_empty_rooms(), scorer.tagger)

    # Half of the rooms are held out, so that the check below is fair.
    room_points = functional.linear(rooms[::2], projection.weight, projection.bias)
    negatives = torch.cat([scorer.head.background, room_points.repeat(EMPTY_ROOM_WEIGHT, 1)])
    classes = torch.zeros(len(positives), dtype=torch.long)
    head = fit_head(positives, classes, projection._replace(points=negatives), margin=MARGIN)

    # Even if the sound is like a hum, an empty room must not alert at any sensitivity.
    highest_room_logit = head(rooms).max() + max(SENSITIVITY_BIAS.values())
    head.rows.bias.sub_(highest_room_logit.clamp(min=0))
    return head


def fit_answer_head(answers: Answers, scorer: AlertScorer) -> AnswerHead | None:
    """The background holds true alert sounds too, so a wrong one is learned by how it differs from them."""
    examples = {
        verdict: _embed(_alerting_windows(waves), scorer.tagger)
        for verdict, waves in ((True, answers.right), (False, answers.wrong))
        if waves
    }
    if not examples:
        return None
    projection = Background.load(BUILTIN_MODEL)
    assert projection is not None
    classes = torch.cat([torch.full([len(each)], number) for number, each in enumerate(examples.values())])
    background = projection._replace(points=scorer.head.background)
    head = fit_head(torch.cat([*examples.values()]), classes, background, margin=ANSWER_MARGIN)
    return AnswerHead(head, tuple(examples))


def _alerting_windows(waves: Iterable[Samples]) -> Iterator[Samples]:
    """The recording ends at the alert, so the sound is imagined both to stop there and to go on."""
    for wave in waves:
        wave = np.pad(wave, (max(0, round(ANSWER_S * RATE_HZ) - len(wave)), 0), "symmetric")
        ends = [len(wave) + round(after_s * RATE_HZ) for after_s in ANSWER_ENDS_S]
        windows = [wave[end - WINDOW_SAMPLES : end] for end in ends if end <= len(wave)]
        for sequel in (wave[:WINDOW_SAMPLES], np.tile(wave[-ONGOING_SAMPLES:], 2)):
            longer = np.concatenate([wave, sequel])
            windows += [longer[end - WINDOW_SAMPLES : end] for end in ends if end > len(wave)]
        loudest = max(window.std() for window in windows)
        yield from (window for window in windows if window.std() >= 0.4 * loudest)


def _embed(waves: Iterable[Samples], tagger: Tagger) -> Tensor:
    embeddings = []
    for wave in waves:  # one at a time, so that live alerts never wait long for the tagger
        [tags] = tagger.tag([wave])
        if tags.embedding is not None:
            embeddings.append(tags.embedding)
    return torch.from_numpy(np.stack(embeddings))


def _empty_rooms() -> Iterator[Samples]:
    from act_core.audio.acoustics import noise  # SciPy takes a second to load

    random = np.random.default_rng(0)
    for spectral_slope in np.linspace(0, 2, EMPTY_ROOMS):
        yield noise(WINDOW_SAMPLES, spectral_slope, random)


def _augmented_windows(takes: Sequence[Samples]) -> Iterator[Samples]:
    from act_core.audio.acoustics import add_reverb, noise

    random = np.random.default_rng(0)
    first_end = WINDOW_SAMPLES + round((LEAD_S + MIN_SOUND_S) * RATE_HZ)
    for number in range(max(TRAINING_WINDOWS, len(takes))):
        take = np.pad(takes[number % len(takes)], WINDOW_SAMPLES)
        if number % 2:
            take = add_reverb(take, random.uniform(0.2, 0.8), random.uniform(0.3, 1.5), random)

        # Choose among the windows that hold one of the sound's louder moments.
        last_end = len(take) - WINDOW_SAMPLES + 4 * HOP_SAMPLES
        ends = np.arange(first_end, last_end + 1, HOP_SAMPLES)
        levels = np.array([take[end - WINDOW_SAMPLES : end].std() for end in ends])
        end = random.choice(ends[levels >= 0.4 * levels.max()])

        room = noise(WINDOW_SAMPLES, random.uniform(0.5, 2), random)
        room_gain = levels.max() * 10 ** (random.uniform(-45, -10) / 20)
        yield take[end - WINDOW_SAMPLES : end] + (room_gain * room).astype(np.float32)
