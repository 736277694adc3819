"""A channel that is dead, or wired out of phase."""

import math
from collections.abc import Iterator, Sequence

from act_core.audio.faults.check import AUDIBLE_POWER, Second, stretches
from act_core.timeline import TechnicalNote

DEAD_POWER_RATIO = 10 ** (-40 / 10)  # to the loudest channel
DEAD_S = 8
INVERTED_CORRELATION = -0.7
INVERTED_S = 3


class DeadChannels:
    def __init__(self, speakers: Sequence[str]) -> None:
        self._speakers = speakers
        self._is_dead = [False] * len(speakers)
        self._history = bytearray()  # [seconds, channels]

    def add(self, second: Second) -> None:
        loudest = max(second.powers)
        if loudest > AUDIBLE_POWER:
            # In a pause, a dead channel's hiss is nearer the others' level. It stays dead until it is heard.
            self._is_dead = [
                power < AUDIBLE_POWER and (was_dead or power < DEAD_POWER_RATIO * loudest)
                for power, was_dead in zip(second.powers, self._is_dead, strict=True)
            ]
        self._history.extend(self._is_dead)

    def notes(self) -> Iterator[TechnicalNote]:
        for channel, speaker in enumerate(self._speakers):
            if speaker == "LFE":  # it is meant to be silent most of the time
                continue
            is_stereo = len(self._speakers) == 2
            name = f"the {('left', 'right')[channel]} channel" if is_stereo else f"channel {channel + 1}"
            for start, end in stretches(self._history[channel :: len(self._speakers)], least_s=DEAD_S):
                yield TechnicalNote(start, end, "dead channel", f"Dead channel: {name} is silent")


class InvertedChannel:
    """For stereo only: the channels of an ambisonic or surround recording may be opposed on purpose."""

    def __init__(self) -> None:
        self._flags = bytearray()

    def add(self, second: Second) -> None:
        if len(second.samples) != 2 or min(second.powers) < AUDIBLE_POWER:
            self._flags.append(self._flags[-1] if self._flags else 0)
            return
        left, right = second.centred
        covariance = float(left @ right) / len(left)
        self._flags.append(covariance < INVERTED_CORRELATION * math.sqrt(math.prod(second.powers)))

    def notes(self) -> Iterator[TechnicalNote]:
        for start, end in stretches(self._flags, least_s=INVERTED_S, gap_s=3):
            yield TechnicalNote(
                start, end, "inverted channel", "Inverted channel: left and right are out of phase"
            )
