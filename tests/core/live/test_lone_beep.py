import numpy as np
import pytest
import soxr
from fake_tagger import tone
from recordings import RATE_HZ as ROOM_RATE_HZ

from act_core.audio.acoustics import RATE_HZ, add_reverb, noise


def captions_of(room, *pulses_s):
    """Of a smoke alarm's tone in a room, in pulses of these lengths, each followed by as long a gap."""
    random = np.random.default_rng(0)
    pulses = [gain * tone(3_200, seconds, RATE_HZ) for seconds in pulses_s for gain in (1, 0)]
    wave = add_reverb(np.pad(np.concatenate(pulses), (RATE_HZ, 2 * RATE_HZ)), 0.6, 1, random)
    wave = 0.2 * wave / wave.max() + 0.002 * noise(len(wave), 1, random)
    room.play(soxr.resample(wave.astype(np.float32), RATE_HZ, ROOM_RATE_HZ))
    return " ".join(room.texts_of("sound"))


def test_one_chirp_is_captioned_as_a_beep_and_not_as_an_alarm(room):
    captions = captions_of(room, 0.09)
    assert "alarm" not in captions
    assert "beep" in captions


@pytest.mark.parametrize("pulses_s", [(0.5, 0.5), (0.1, 0.1, 0.1, 0.1)], ids=["smoke", "carbon monoxide"])
def test_an_alarms_pulses_are_captioned_as_an_alarm(room, pulses_s):
    assert "alarm" in captions_of(room, *pulses_s)
