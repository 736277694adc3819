"""Play one sound in a simulated home, and see which alerts it raises."""

from collections.abc import Iterator
from typing import Literal, get_args
from zlib import crc32

import numpy as np

from act_core.audio.acoustics import RATE_HZ, noise
from act_core.audio.stream import Samples
from act_core.live.alerts.detector import AlertDetector
from act_core.live.alerts.keys import AlertKey
from act_core.live.alerts.scorer import AlertScorer, ScoredWindow
from act_core.live.alerts.settings import AlertSettings
from act_core.tagging.alert_head import WINDOW_S
from act_training.alerts.home import Backdrops, from_another_room, gain, onset_of, sounding_part
from benchmarks.live.simulation import score_stream
from benchmarks.live.streams import ROOM_DB

Condition = Literal["quiet", "music", "speech", "television", "water", "another room", "loud music"]
CONDITIONS: tuple[Condition, ...] = get_args(Condition)[:-1]
SOUND_DB = -30  # the RMS from the sound's onset to its end, and that of what it is heard under
LOUD_MUSIC_DB = 10  # louder than the sound
ANOTHER_ROOM_DB = -12
LEAD_S = 3


class Trials:
    def __init__(self, scorer: AlertScorer, backdrops: Backdrops) -> None:
        self.scorer = scorer
        self.backdrops = backdrops

    def delay_s(self, wave: Samples, key: AlertKey, condition: Condition) -> float | None:
        """From the sound's onset to its alert at normal sensitivity, or None if it is missed."""
        return self.alerts(wave, AlertSettings({key: "normal"}), condition, until=key).get(key)

    def alerts(
        self, wave: Samples, settings: AlertSettings, condition: Condition, *, until: AlertKey | None = None
    ) -> dict[AlertKey, float]:
        """The time from the onset to the first alert of each kind."""
        detector = AlertDetector()
        delays_s: dict[AlertKey, float] = {}
        for window in self.windows(wave, condition):
            for line in detector.update(window, settings):
                assert line.alert is not None
                if line.start > 0:
                    delays_s.setdefault(line.alert, line.start)
            if until in delays_s:
                break
        return delays_s

    def windows(self, wave: Samples, condition: Condition) -> Iterator[ScoredWindow]:
        """Timed from the onset. Those before it tell the detector what is going on in the room."""
        heard, onset_s = self.in_home(wave, condition)
        for window in score_stream([heard], self.scorer, from_s=onset_s - LEAD_S):
            yield window._replace(end_s=window.end_s - onset_s)

    def in_home(self, wave: Samples, condition: Condition) -> tuple[Samples, float]:
        """What the microphone hears, and the time of the onset. It depends only on the arguments."""
        random = np.random.default_rng([crc32(wave.tobytes()), crc32(condition.encode())])
        lead = round((LEAD_S + random.random()) * RATE_HZ)
        onset_s = (lead + onset_of(wave)) / RATE_HZ
        wave = np.pad(wave, (lead, round(WINDOW_S * RATE_HZ)))
        if condition == "another room":
            wave = from_another_room(wave, random)
        heard = wave / sounding_part(wave).std()
        match condition:
            case "another room":
                heard *= gain(ANOTHER_ROOM_DB)
            case "loud music":
                heard += gain(LOUD_MUSIC_DB) * self.backdrops.draw("music", len(wave), random)
            case "music" | "speech" | "television" | "water":
                heard += self.backdrops.draw(condition, len(wave), random)
        heard = heard * gain(SOUND_DB) + noise(len(wave), 1, random) * gain(ROOM_DB)
        return heard.astype(np.float32), onset_s
