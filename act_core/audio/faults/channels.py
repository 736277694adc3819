"""A channel that is dead, or wired out of phase."""

from collections.abc import Iterator, Sequence

import numpy as np

from act_core.audio.faults.check import AUDIBLE_POWER, Second, stretches
from act_core.timeline import TechnicalNote

DEAD_POWER_RATIO = 10 ** (-40 / 10)  # to the loudest channel
DEAD_S = 8
INVERTED_CORRELATION = -0.7
INVERTED_S = 3


class DeadChannels:
    def __init__(self, speakers: Sequence[str]) -> None:
        self._speakers = speakers
        self._flags = np.zeros(len(speakers), bool)
        self._history = bytearray()  # [seconds, channels]

    def add(self, second: Second) -> None:
        loudest = second.powers.max()
        if loudest > AUDIBLE_POWER:
            # In a pause, a dead channel's hiss is nearer the others' level. It stays dead until it is heard.
            is_inaudible = second.powers < AUDIBLE_POWER
            self._flags = is_inaudible & (self._flags | (second.powers < DEAD_POWER_RATIO * loudest))
        self._history += self._flags.tobytes()

    def notes(self) -> Iterator[TechnicalNote]:
        history = np.array(self._history).reshape(-1, len(self._speakers))
        for channel, speaker in enumerate(self._speakers):
            if speaker == "LFE":  # it is meant to be silent most of the time
                continue
            is_stereo = len(self._speakers) == 2
            name = f"the {('left', 'right')[channel]} channel" if is_stereo else f"channel {channel + 1}"
            for start, end in stretches(history[:, channel], least_s=DEAD_S):
                yield TechnicalNote(start, end, "dead channel", f"Dead channel: {name} is silent")


class InvertedChannel:
    """For stereo only: the channels of an ambisonic or surround recording may be opposed on purpose."""

    def __init__(self) -> None:
        self._flags = bytearray()

    def add(self, second: Second) -> None:
        if len(second.samples) != 2 or second.powers.min() < AUDIBLE_POWER:
            self._flags.append(self._flags[-1] if self._flags else 0)
            return
        left, right = second.centred
        covariance = float(left @ right) / len(left)
        self._flags.append(bool(covariance < INVERTED_CORRELATION * float(np.sqrt(second.powers).prod())))

    def notes(self) -> Iterator[TechnicalNote]:
        for start, end in stretches(self._flags, least_s=INVERTED_S, gap_s=3):
            yield TechnicalNote(
                start, end, "inverted channel", "Inverted channel: left and right are out of phase"
            )
