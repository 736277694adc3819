"""Long streams by the audio's own clock: alerts over every dev clip, and memory over a day. For Linux."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from act_core import Captioner
from act_core.audio.acoustics import RATE_HZ
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.audio.stream import Samples
from act_core.live.alerts.kinds import KINDS, SENSITIVITIES
from act_core.live.alerts.scorer import Alerting, AlertScorer, Glance
from act_core.live.alerts.settings import AlertSettings
from act_core.live.alerts.words import WordAlerts
from act_core.live.captioner import LiveCaptioner
from act_core.live.events import Line
from act_core.live.scheduler import LiveScheduler
from act_core.live.speech_thread import load_transcriber
from act_core.live.transcriber import LiveTranscriber
from act_core.options import Options
from act_core.runtime.threads import on_one_core
from act_training.data.corpus import parse_labels
from benchmarks.caption_checks import names_class
from benchmarks.live.streams import Happening, compose, dev_clips, judge
from benchmarks.reporting import report, spread

HOURS, QUIET_GAP_S, QUIET_ROOM_DB = 8, 60, -78
BLOCK = RATE_HZ // 25
SOUNDS = AlertSettings(dict.fromkeys(KINDS, "normal"))


class Witness(AlertScorer):
    """It also weighs each glance at every sensitivity."""

    def __init__(self, captioner: Captioner) -> None:
        super().__init__(captioner.pipeline)
        self._alertings = {
            how: (Alerting(), AlertSettings(dict.fromkeys(KINDS, how))) for how in SENSITIVITIES
        }
        self.alerts = defaultdict[str, list[tuple[str, float]]](list)

    def glance(self, ring: RingBuffer, end_s: float) -> Glance:
        glance = super().glance(ring, end_s)
        for how, (alerting, watch) in self._alertings.items():
            self.alerts[how] += ((line.alert or "", line.start) for line in alerting.weigh(glance, watch))
        return glance


class Day:
    def __init__(self, *, speech: str | None, watch: AlertSettings = SOUNDS) -> None:
        """`speech` names a Whisper."""
        captioner, options = Captioner("builtin"), Options(speech=bool(speech), speech_model=speech)
        self.ring, self.witness, self.lines = RingBuffer(RATE_HZ, 1), Witness(captioner), list[Line]()
        self._watch, alerts = watch, WordAlerts(lambda: watch, self.lines.append)
        self._scribe = (
            LiveTranscriber(load_transcriber(options, "cpu"), self.ring, alerts) if speech else None
        )
        noticed = self._scribe.notice if self._scribe else lambda _: None
        narrator = LiveCaptioner(captioner.pipeline, options)
        self._turns = LiveScheduler(self.ring, self.witness, narrator, self.lines.append, noticed)
        self.megabytes: list[float] = []  # at the end of each hour

    @on_one_core()
    def hear(self, waves: Iterable[Samples]) -> None:
        for wave in waves:
            for first in range(0, len(wave), BLOCK):
                self.ring.write(wave[first : first + BLOCK, None])
                while self._turns.due_in_s <= 0:
                    self._turns.take(self._watch)
                    if self._scribe:
                        self._scribe.step()
            if self.ring.now_s >= 3_600 * (len(self.megabytes) + 1):
                self.megabytes.append(int(Path("/proc/self/statm").read_text().split()[1]) * 4_096 / 1e6)
            if len(self.megabytes) == HOURS:
                return


def measure_alerts(corpus: Path) -> None:
    day, happenings = Day(speech=None), list[Happening]()
    day.hear(compose(dev_clips(corpus), happenings, gap_s=1.5))
    hours = day.ring.now_s / 3_600
    print(f"{len(happenings):,} clips in {hours:.1f} h. Caught, and false alerts an hour:")
    _show_alerts(day.witness, happenings, hours)
    _show_captions(_by_happening(day.lines, happenings))


def measure_day(corpus: Path) -> None:
    day, happenings = Day(speech="whisper-tiny"), list[Happening]()
    day.hear(compose(dev_clips(corpus), happenings, gap_s=QUIET_GAP_S, room_db=QUIET_ROOM_DB))
    _show_words(_by_happening(day.lines, happenings))
    print(
        "Memory after each hour, over the first's:",
        *(f"{now / day.megabytes[0]:.2f}" for now in day.megabytes),
    )
    print(f"  at the end, {day.megabytes[-1]:.0f} MB")


def _show_alerts(witness: Witness, happenings: list[Happening], hours: float) -> None:
    verdicts = {how: judge(witness.alerts[how], happenings) for how in SENSITIVITIES}
    for key in KINDS:
        cells = (
            f"{how} {sum(kind == key for kind, _ in caught)}, "
            f"{sum(kind == key for kind, _ in false) / hours:.1f}"
            for how, (caught, false) in verdicts.items()
        )
        print(f"  {key}, of {sum(key in one.kinds for one in happenings)}: {'; '.join(cells)}")
    spread("Onset to alert, by the audio's clock", list(verdicts["normal"][0].values()), 1)


def _by_happening(lines: list[Line], happenings: list[Happening]) -> dict[Happening, list[Line]]:
    onsets, during = [one.onset_s for one in happenings], {one: list[Line]() for one in happenings}
    for line in lines:
        during[happenings[max(0, int(np.searchsorted(onsets, line.end)) - 1)]].append(line)
    return during


def _show_captions(during: dict[Happening, list[Line]]) -> None:
    told = {
        one: [line for line in lines if line.kind == "sound" and line.text and not line.is_silence]
        for one, lines in during.items()
    }
    right = (
        [names_class(label, line.text) for line in own for label in one.clip.labels]
        for one, own in told.items()
    )
    report("A caption names a labelled sound", map(any, right))
    report("Captions for each clip", (len({line.id for line in own}) for own in told.values()), ".2f")


def _show_words(during: dict[Happening, list[Line]]) -> None:
    speech, *others = parse_labels("Speech|Children playing|Crowd|Singing")
    said = {
        one.clip: [line.text for line in own if line.kind == "speech"][-1:] for one, own in during.items()
    }
    report("Clips of speech that get words", (bool(said[clip]) for clip in said if speech in clip.labels))
    voiceless = [clip for clip in said if {speech, *others}.isdisjoint(clip.labels)]
    report("Clips with no voice labelled that get words", (bool(said[clip]) for clip in voiceless))
    print(*(f"  {clip.source_label}: {text}" for clip in voiceless for text in said[clip]), sep="\n")
