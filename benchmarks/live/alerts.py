"""How many alert sounds are caught in a home's conditions, how soon, and how many alerts are false."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from act_core import Captioner
from act_core.audio.acoustics import RATE_HZ
from act_core.live.alerts.keys import BUILTIN_KEYS, CO_ALARM, DEFAULT_KEYS, LOW_BATTERY, SMOKE_ALARM, AlertKey
from act_core.live.alerts.scorer import AlertScorer
from act_core.live.alerts.settings import AlertSettings
from act_core.tagging.alert_kinds import SENSITIVITIES
from act_core.timeline import STEP_S
from act_training.alerts.clips import has_label, read_clip, read_part
from act_training.alerts.home import Backdrops
from act_training.data.corpus import Clip
from benchmarks.live import alarm_signals
from benchmarks.live.simulation import detect, score_stream
from benchmarks.live.streams import ALL_SOUNDS, PlacedClip, compose, dev_clips, expected_alerts, match_alerts
from benchmarks.live.trials import CONDITIONS, Condition, Trials
from benchmarks.reporting import spread

HOUR_S = 3_600
WATER = AlertKey.builtin("water")
EXCERPT_SOURCES = ("emergency-alarms", "protosound")  # cut into single seconds, so not whole sounds
CLIPS_PER_KIND = 20
SIMULATED_BATTERIES = 5  # each lasts a minute or two
SIMULATED_ALARMS = 10  # of each pattern and sounder, in each condition
LOOK_ALIKES = {"chimes": "Chime|Bell", "beeps": "Beep, bleep", "birds": "Bird", "ringtones": "Telephone"}
CLIPS_PER_LOOK_ALIKE = 20
TELEVISION_S = 300


def measure_caught(corpus: Path) -> None:
    clips = read_part(corpus, "dev")
    trials = _trials(clips)
    print("Real clips caught:", *CONDITIONS, sep="; ")
    delays_s = defaultdict[Condition, list[float]](list)
    for key in BUILTIN_KEYS:
        whole = [
            clip for clip in clips if key in expected_alerts(clip) and clip.source not in EXCERPT_SOURCES
        ]
        if key.kind.lasts_s or not (chosen := spread_over_recordings(whole, CLIPS_PER_KIND)):
            continue
        counts = []
        for condition in CONDITIONS:
            found = [trials.delay_s(read_clip(clip), key, condition) for clip in chosen]
            delays_s[condition] += [delay_s for delay_s in found if delay_s is not None]
            counts.append(len(found) - found.count(None))
        print(f"  {key}, of {len(chosen)}:", *counts, flush=True)
    for condition in ("quiet", "music"):
        spread(f"Onset to alert, {condition}", delays_s[condition], 1)


def measure_patterns(corpus: Path) -> None:
    trials = _trials(read_part(corpus, "dev"))
    random = np.random.default_rng(17)
    print(f"Of {SIMULATED_ALARMS} simulated alarms, caught (and first called the other alarm):")
    both = AlertSettings({SMOKE_ALARM: "normal", CO_ALARM: "normal"})
    for key, make in (
        (SMOKE_ALARM, alarm_signals.smoke_alarm),
        (CO_ALARM, alarm_signals.carbon_monoxide_alarm),
    ):
        for sounder in alarm_signals.SOUNDERS:
            for condition in ("quiet", "music", "loud music", "television", "another room"):
                waves = (
                    alarm_signals.in_a_room(make(sounder, random), random) for _ in range(SIMULATED_ALARMS)
                )
                raised = [trials.alerts(wave, both, condition, until=key) for wave in waves]
                delays_s = [alerts[key] for alerts in raised if key in alerts]
                confused = sum(bool(alerts.keys() - {key}) for alerts in raised)
                slowest = f"slowest {max(delays_s, default=0):.1f} s"
                print(f"  {key}, {sounder}, {condition}: {len(delays_s)} ({confused}); {slowest}", flush=True)


def measure_low_battery(corpus: Path) -> None:
    trials = _trials(read_part(corpus, "dev"))
    random = np.random.default_rng(17)
    for condition in ("quiet", "television"):
        waves = (
            alarm_signals.in_a_room(alarm_signals.low_battery(random), random)
            for _ in range(SIMULATED_BATTERIES)
        )
        caught = sum(trials.delay_s(wave, LOW_BATTERY, condition) is not None for wave in waves)
        print(f"Low battery, caught by the third chirp, {condition}: {caught} of {SIMULATED_BATTERIES}")


def measure_false_alerts(corpus: Path) -> None:
    placed: list[PlacedClip] = []
    windows = list(score_stream(compose(dev_clips(corpus), placed, gap_s=1.5), _scorer()))
    hours = windows[-1].end_s / HOUR_S
    print(f"{len(placed):,} clips in {hours:.1f} h. False alerts an hour:")
    for sensitivity in SENSITIVITIES:
        alerts = detect(windows, AlertSettings(dict.fromkeys(BUILTIN_KEYS, sensitivity)))
        counts = Counter(match_alerts(alerts, placed).false_alerts)
        by_kind = ", ".join(f"{key} {counts[key] / hours:.1f}" for key in BUILTIN_KEYS)
        total = sum(counts[key] for key in DEFAULT_KEYS)
        print(f"  {sensitivity}: default kinds {total / hours:.1f}; {by_kind}")

    # No clip lasts a minute, so the windows within each are heard over and over.
    alerted = Counter[tuple[bool, bool]]()
    for clip in placed:
        within = windows[round(clip.onset_s / STEP_S) : round(clip.end_s / STEP_S)]
        if within and WATER not in clip.ambiguous:
            steps = range(round(1.2 * WATER.kind.lasts_s / STEP_S))
            looped = (within[step % len(within)]._replace(end_s=step * STEP_S) for step in steps)
            alerted[WATER in clip.expected, bool(detect(looped, AlertSettings({WATER: "normal"})))] += 1
    for name, is_water in (("taps", True), ("other sounds", False)):
        total = alerted[is_water, True] + alerted[is_water, False]
        print(f"Water left running, if it goes on: {alerted[is_water, True]} of {total} {name}")


def measure_look_alikes(corpus: Path) -> None:
    clips = [clip for clip in read_part(corpus, "dev") if not has_label(clip.labels, "Doorbell|Speech")]
    trials = _trials(read_part(corpus, "dev"))
    defaults = AlertSettings(dict.fromkeys(DEFAULT_KEYS, "normal"))
    for name, labels in LOOK_ALIKES.items():
        chosen = spread_over_recordings(
            [one for one in clips if has_label(one.labels, labels)], CLIPS_PER_LOOK_ALIKE
        )
        wrong = [
            trials.alerts(read_clip(one), defaults, "quiet").keys() - expected_alerts(one) for one in chosen
        ]
        counts = Counter(key.name for keys in wrong for key in keys)
        print(f"Wrong alerts to {len(chosen)} {name}: {dict(counts)}", flush=True)
    random = np.random.default_rng(0)
    programme = (
        0.03 * trials.backdrops.draw("television", 5 * RATE_HZ, random) for _ in range(TELEVISION_S // 5)
    )
    alerts = detect(score_stream(programme, trials.scorer), ALL_SOUNDS)
    print(f"Alerts in {TELEVISION_S} s of television: {dict(Counter(key.name for key, _ in alerts))}")


def spread_over_recordings(clips: Iterable[Clip], count: int) -> list[Clip]:
    """In a fixed random order, one clip from each recording, and then a second from each, and so on."""
    clips = list(clips)
    seen = Counter[str]()
    ranked: list[tuple[int, int, Clip]] = []
    for index in np.random.default_rng(0).permutation(len(clips)):
        seen[clips[index].group] += 1
        ranked.append((seen[clips[index].group], len(ranked), clips[index]))
    return [clip for *_, clip in sorted(ranked)[:count]]


def _scorer() -> AlertScorer:
    return AlertScorer.for_captioner(Captioner())


def _trials(clips: Sequence[Clip]) -> Trials:
    return Trials(_scorer(), Backdrops(clips, read_clip))
