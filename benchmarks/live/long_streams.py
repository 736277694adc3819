"""Captions over every dev clip, and memory over eight hours. The second needs Linux."""

from pathlib import Path

from act_core import class_ids as ids
from act_core.live.events import Line
from benchmarks.caption_checks import names_class
from benchmarks.live.simulation import Simulation
from benchmarks.live.streams import PlacedClip, clip_at, compose, dev_clips
from benchmarks.reporting import report

HOUR_S = 3_600
DAY_HOURS = 8
QUIET_GAP_S = 60
QUIET_ROOM_DB = -78
VOICES = {ids.SPEECH, ids.CHILDREN_PLAYING, ids.CROWD, ids.SINGING}


def measure_captions(corpus: Path) -> None:
    placed: list[PlacedClip] = []
    simulation = Simulation()
    simulation.play(compose(dev_clips(corpus), placed, gap_s=1.5))
    _report_captions(_lines_by_clip(simulation.lines, placed))


def measure_day(corpus: Path) -> None:
    placed: list[PlacedClip] = []
    simulation = Simulation(speech_model="whisper-tiny")
    hourly_megabytes: list[float] = []
    for wave in compose(dev_clips(corpus), placed, gap_s=QUIET_GAP_S, room_db=QUIET_ROOM_DB):
        simulation.play([wave])
        if simulation.ring.now_s >= HOUR_S * (len(hourly_megabytes) + 1):
            hourly_megabytes.append(_resident_megabytes())
        if len(hourly_megabytes) == DAY_HOURS:
            break
    _report_words(_lines_by_clip(simulation.lines, placed))
    ratios = (f"{megabytes / hourly_megabytes[0]:.2f}" for megabytes in hourly_megabytes)
    print("Memory after each hour, as a multiple of the first:", *ratios)
    print(f"  at the end, {hourly_megabytes[-1]:.0f} MB")


def _resident_megabytes() -> float:
    resident_pages = int(Path("/proc/self/statm").read_text().split()[1])
    return resident_pages * 4_096 / 1e6


def _lines_by_clip(lines: list[Line], placed: list[PlacedClip]) -> dict[PlacedClip, list[Line]]:
    by_clip: dict[PlacedClip, list[Line]] = {clip: [] for clip in placed}
    for line in lines:
        by_clip[clip_at(line.end, placed)].append(line)
    return by_clip


def _report_captions(lines_by_clip: dict[PlacedClip, list[Line]]) -> None:
    is_named = []
    caption_counts = []
    for placed, lines in lines_by_clip.items():
        captions = [line for line in lines if line.kind == "sound" and line.text and not line.is_silence]
        is_named.append(
            any(names_class(label, line.text) for line in captions for label in placed.clip.labels)
        )
        caption_counts.append(len({line.id for line in captions}))
    report("A caption names a labelled sound", is_named)
    report("Captions for each clip", caption_counts, ".2f")


def _report_words(lines_by_clip: dict[PlacedClip, list[Line]]) -> None:
    spoken = {
        placed.clip: [line.text for line in lines if line.kind == "speech"]
        for placed, lines in lines_by_clip.items()
    }
    speech_clips = [clip for clip in spoken if ids.SPEECH in clip.labels]
    voiceless_clips = [clip for clip in spoken if VOICES.isdisjoint(clip.labels)]
    report("Clips of speech that get words", (bool(spoken[clip]) for clip in speech_clips))
    report("Clips with no voice labelled that get words", (bool(spoken[clip]) for clip in voiceless_clips))
    for clip in voiceless_clips:
        if spoken[clip]:
            print(f"  {clip.source_label}: {spoken[clip][-1]}")
