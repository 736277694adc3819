"""Whether live captions keep quiet about the room, hold still, and tell of a sound over music or talk."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from act_core import Captioner
from act_core.audio.acoustics import RATE_HZ
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.live.alerts.scorer import AlertScorer
from act_core.live.alerts.settings import AlertSettings
from act_core.live.captioner import LiveCaptioner
from act_core.live.events import Line
from act_core.live.scheduler import LiveScheduler
from act_core.options import Options
from act_core.runtime.threads import on_one_core
from act_training.data.corpus import Clip, read_clips
from benchmarks.caption_checks import names_any
from benchmarks.live import caption_scenes as scenes
from benchmarks.live.caption_scenes import Scene, Sound
from benchmarks.reporting import report

BLOCK_SAMPLES = RATE_HZ // 25
LATE_S = 4  # by this long after a sound's end, its caption has been shown and revised
HOUR_S = 3_600

Captioned = list[tuple[Scene, list[Line]]]


def measure(corpus: Path) -> None:
    measure_on(read_clips(corpus, "dev"), Captioner("builtin"))


@on_one_core()
def measure_on(clips: Sequence[Clip], captioner: Captioner) -> None:
    scorer = AlertScorer.for_captioner(captioner)

    def caption(composed: Iterable[Scene]) -> Captioned:
        return [(scene, _captions(scene, captioner, scorer)) for scene in composed]

    rooms = caption(scenes.rooms(clips))
    report("Captions an hour between sounds, in a noisy room", map(_hourly_between_sounds, rooms), ".0f")
    report("Sounds told in a noisy room", _told(rooms))

    continuing = caption(scenes.continuing_sounds(clips))
    counts = (sum(_is_during(line, *scene.sounds) for line in lines) for scene, lines in continuing)
    report("Captions of one continuing sound", counts, ".2f")
    report("Continuing sounds told", _told(continuing))

    for bed in scenes.BEDS:
        mixed = caption(scenes.sounds_over(bed, clips))
        report(f"Sounds told over {bed}", _told(mixed))
        counts = (sum(line.end < scene.sounds[0].start_s for line in lines) for scene, lines in mixed)
        report(f"Captions of {scenes.BED_ONSET_S} s of {bed} alone", counts, ".2f")


def _captions(scene: Scene, captioner: Captioner, scorer: AlertScorer) -> list[Line]:
    """The captions that the history would hold."""
    ring = RingBuffer(RATE_HZ, 1)
    lines: list[Line] = []
    scheduler = LiveScheduler(ring, scorer, LiveCaptioner(captioner.pipeline, Options()), lines.append)
    for start in range(0, len(scene.wave), BLOCK_SAMPLES):
        ring.write(scene.wave[start : start + BLOCK_SAMPLES, None])
        if scheduler.next_step_in_s <= 0:
            scheduler.step(AlertSettings())
    latest = {line.id: line for line in lines}.values()
    return [line for line in latest if line.kind == "sound" and not line.is_silence]


def _is_during(line: Line, sound: Sound) -> bool:
    return line.end > sound.start_s and line.start < sound.end_s and line.end < sound.end_s + LATE_S


def _told(captioned: Captioned) -> list[bool]:
    return [
        any(_is_during(line, sound) and names_any(sound.labels, line.text) for line in lines)
        for scene, lines in captioned
        for sound in scene.sounds
    ]


def _hourly_between_sounds(captioned: tuple[Scene, list[Line]]) -> float:
    scene, lines = captioned
    count = sum(not any(_is_during(line, sound) for sound in scene.sounds) for line in lines)
    between_s = len(scene.wave) / RATE_HZ - sum(sound.end_s - sound.start_s for sound in scene.sounds)
    return HOUR_S * count / between_s
