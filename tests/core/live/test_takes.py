import numpy as np
import pytest
import soundfile
from fake_tagger import tone
from recordings import RATE_HZ as VOICE_RATE_HZ
from voices import say

from act_core import AudioError
from act_core.audio.acoustics import noise
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.live.alerts.recordings import RATE_HZ
from act_core.live.alerts.takes import LEAD_S, SOUND_S, next_take, read_take, trim_take


def room_tone(seconds, slope=1):
    return 0.004 * noise(round(seconds * RATE_HZ), slope, np.random.default_rng(0))


def takes_in(wave):
    """When each take's sound began, as the dialog finds them."""
    ring = RingBuffer(RATE_HZ, 1)
    since_s, onsets_s = 0, []
    for block in np.array_split(wave, len(wave) // 8_000):
        ring.write(block[:, None])
        if found := next_take(ring, since_s):
            since_s = found[1]
            onsets_s.append(since_s - SOUND_S)
    return onsets_s


def room_with(seconds, *sounds):
    wave = room_tone(seconds)
    for start_s, sound in sounds:
        wave[round(start_s * RATE_HZ) :][: len(sound)] += sound
    return wave


@pytest.mark.parametrize("seconds", [0, 1])
def test_a_silent_take_is_refused(seconds):
    with pytest.raises(AudioError, match="nothing was heard"):
        trim_take(np.zeros(seconds * RATE_HZ, np.float32))


@pytest.mark.parametrize("slope", [0, 1, 2])
@pytest.mark.parametrize("hum", [0, 0.05])
def test_room_tone_is_refused(slope, hum):
    with pytest.raises(AudioError, match="steady noise"):
        trim_take(room_tone(5, slope) + hum * tone(100, 5, RATE_HZ))


def test_a_tone_that_fills_its_file_is_kept():
    assert len(trim_take(tone(2_000, 5, RATE_HZ))) == round((LEAD_S + SOUND_S) * RATE_HZ)


@pytest.mark.slow
def test_speech_is_refused_by_the_name_of_its_file(tmp_path):
    soundfile.write(
        tmp_path / "talk.wav", say("Good morning, is there anybody at home today?"), VOICE_RATE_HZ
    )
    with pytest.raises(AudioError, match=r"talk\.wav: it sounds like speech"):
        read_take(str(tmp_path / "talk.wav"))


def test_it_waits_as_long_as_the_sound_takes_to_come():
    bell = tone(700, 0.5, RATE_HZ)
    assert takes_in(room_with(46, (35, bell), (41, bell))) == pytest.approx([35, 41], abs=0.05)


def test_a_footstep_just_before_the_sound_is_left_out():
    footstep = 8 * room_tone(0.1)
    assert takes_in(room_with(8, (2, footstep), (4, tone(700, 0.5, RATE_HZ)))) == pytest.approx([4], abs=0.05)


def test_a_long_sound_is_one_take():
    assert takes_in(room_with(14, (1, tone(700, 7, RATE_HZ)))) == pytest.approx([1], abs=0.05)
