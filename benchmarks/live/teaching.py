"""Sounds taught from three takes, and listened for in further takes of the same source."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from act_core import Captioner
from act_core.audio.acoustics import RATE_HZ, echo, noise
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.live.alerts.kinds import SENSITIVITIES
from act_core.live.alerts.teaching import learn
from act_core.live.alerts.scorer import WINDOW_S, Alerting, AlertScorer
from act_core.live.alerts.taught import TAKES, trimmed
from act_core.live.alerts.settings import TAUGHT, AlertSettings
from act_core.timeline import STEP_S
from act_training.data.check import read_wave
from act_training.data.corpus import Clip
from benchmarks.live.streams import ROOM_DB, Happening, compose, dev_clips

SOUNDS, TESTS_EACH, OTHERS = 12, 4, 120


def measure(corpus: Path) -> None:
    groups = defaultdict[str, list[Clip]](list)
    for clip in (clips := dev_clips(corpus)):
        groups[clip.group].append(clip)
    usable = [
        own for own in groups.values() if len(own) > TAKES[0] and len({clip.labels for clip in own}) == 1
    ]
    taught = {own[0].group: own for own in {own[0].labels: own for own in usable}.values()}
    taught = dict(list(taught.items())[:SOUNDS])
    sentry = AlertScorer(Captioner("builtin").pipeline)
    sentry.taught = {
        name: learn([trimmed(read_wave(clip.path, RATE_HZ, seconds=10)) for clip in own[: TAKES[0]]], sentry)
        for name, own in taught.items()
    }
    again = [clip for own in taught.values() for clip in own[TAKES[0] :][:TESTS_EACH]]
    others = [c for c in clips if all(set(c.labels).isdisjoint(own[0].labels) for own in taught.values())][
        :OTHERS
    ]
    print(f"Taught: {', '.join(own[0].source_label for own in taught.values())}")
    replayed = _alerts([own[0] for own in taught.values()], sentry, decay_s=0.5)
    heard, false = _alerts(again, sentry), _alerts(others, sentry)
    for how in SENSITIVITIES:
        caught = sum(TAUGHT + clip.group in heard[how, clip] for clip in again)
        same = sum(TAUGHT + name in replayed[how, own[0]] for name, own in taught.items())
        wrong = sum(len(false[how, clip]) for clip in others) / len(taught) / len(others)
        print(
            f"  {how}: {same} of {len(taught)} first takes, in another "
            f"room; {caught} of {len(again)} further takes; "
            f"each also alerts to {wrong:.1%} of {len(others)} other sounds"
        )


def _alerts(
    clips: Iterable[Clip], sentry: AlertScorer, decay_s: float = 0
) -> dict[tuple[str, Clip], set[str | None]]:
    found, happenings = defaultdict[tuple[str, Clip], set[str | None]](set), list[Happening]()
    for clip_in_room in compose(clips, happenings, gap_s=0.3):
        # Listening goes on after a sound, or a brief one would end before any glance had held it.
        after = noise(round(WINDOW_S * RATE_HZ), 1, np.random.default_rng(2)) * 10 ** (ROOM_DB / 20)
        ring, wave = RingBuffer(RATE_HZ, 1), np.concatenate([clip_in_room, after], dtype=np.float32)
        ring.write((echo(wave, decay_s, 1, np.random.default_rng(1)) if decay_s else wave)[:, None])
        glances = [sentry.glance(ring, step * STEP_S) for step in range(1, int(ring.now_s / STEP_S) + 1)]
        for how in SENSITIVITIES:
            alerting, watch = Alerting(), AlertSettings({TAUGHT + name: how for name in sentry.taught})
            found[how, happenings[-1].clip] = {
                line.alert for one in glances for line in alerting.weigh(one, watch)
            }
    return found
