import builtins
from threading import Event

import numpy as np
import pytest
from fake_tagger import tone
from recordings import RATE_HZ, encode, read, write

from act_core import DeviceError
from act_core.audio.devices.playback import Controls, Cue, play
from act_core.audio.devices.speaker import Speaker


@pytest.fixture
def stereo(tmp_path, siren, birds):
    return str(write(tmp_path / "a.wav", np.column_stack([siren, birds]), subtype="PCM_24"))


@pytest.fixture
def a440(tmp_path):
    return str(write(tmp_path / "a440.wav", tone(440, 1, RATE_HZ), 96_000))


@pytest.fixture
def hear(sound_card):
    """Plays a cue, and gives what reached the loudspeaker. `then` takes over as the controls at `at_s`."""

    def hear_(cue, controls=Controls(), *, then=None, at_s=0.5):  # noqa: B008
        def current():
            frames = sum(map(len, sound_card.outputs[-1].blocks))
            return then if then and frames > at_s * RATE_HZ else controls

        play(cue, Speaker(), controls=current)
        return np.concatenate(sound_card.outputs[-1].blocks)

    return hear_


def pitch_hz(samples):
    return np.abs(np.fft.rfft(samples[:, 0], RATE_HZ)).argmax()


def test_a_region_plays_with_the_files_own_samples(hear, stereo):
    np.testing.assert_array_equal(hear(Cue(stereo, start_s=1, end_s=1.5)), read(stereo, 1, 1.5))


@pytest.mark.parametrize(("reverse", "last_s"), [(False, 1.5), (True, 1)])
def test_the_position_runs_to_the_end(sound_card, stereo, reverse, last_s):
    times_s = []
    play(Cue(stereo, start_s=1, end_s=1.5, reverse=reverse), Speaker(), position=times_s.append)
    assert times_s == sorted(times_s, reverse=reverse)
    assert times_s[-1] == last_s


def test_other_rates_and_layouts_are_converted(hear, tmp_path, siren):
    path = write(tmp_path / "a.wav", np.outer(siren[:22_050], [1] * 6), 192_000)
    assert hear(Cue(str(path))).shape == (22_050, 2)


def test_reverse_plays_the_same_samples_backwards(hear, stereo):
    np.testing.assert_array_equal(hear(Cue(stereo, from_s=1.3, reverse=True)), read(stereo, 0, 1.3)[::-1])


@pytest.mark.parametrize(("name", "codec"), [("a.m4a", "aac"), ("a.mp3", "mp3"), ("a.mka", "flac")])
def test_a_compressed_file_plays_backwards_without_clicks(hear, tmp_path, name, codec):
    path = encode(tmp_path / name, tone(440, 2, RATE_HZ), codec, rate_hz=RATE_HZ)
    heard = hear(Cue(str(path), start_s=0.2, end_s=1.5, reverse=True))
    assert len(heard) == 1.3 * RATE_HZ
    assert np.diff(heard[:, 0]).max() == pytest.approx(np.diff(read(path, 0.2, 1.5)[:, 0]).max(), rel=0.1)


def test_a_loop_has_no_gap_and_finishes_its_pass_when_switched_off(hear, stereo):
    heard = hear(
        Cue(stereo, start_s=1, end_s=1.2, from_s=1.1), Controls(loop=True), then=Controls(), at_s=0.4
    )
    whole = read(stereo, 1, 1.2)
    np.testing.assert_array_equal(heard, np.concatenate([whole[4_410:], whole, whole]))


def test_a_loop_of_nothing_ends(sound_card, stereo):
    play(Cue(stereo, start_s=99), Speaker(), controls=lambda: Controls(loop=True))
    assert sound_card.outputs[0].blocks == []


def test_stop_ends_a_loop(sound_card, stereo):
    stop = Event()
    play(
        Cue(stereo), Speaker(), controls=lambda: Controls(loop=True), position=lambda _: stop.set(), stop=stop
    )
    assert len(sound_card.outputs[0].blocks) == 1


def test_the_volume_is_in_decibels(hear, stereo):
    heard = hear(Cue(stereo, end_s=0.2), Controls(volume_db=-20))
    np.testing.assert_allclose(heard, 0.1 * read(stereo, 0, 0.2), atol=1e-6)


def test_a_soloed_channel_is_heard_on_both_sides(hear, stereo):
    heard = hear(Cue(stereo, end_s=0.5), Controls(solo=frozenset({1})))
    np.testing.assert_array_equal(heard, read(stereo, 0, 0.5)[:, [1, 1]])


@pytest.mark.parametrize(("semitones", "speed"), [(-12, 0.5), (24, 4)])
def test_varispeed_changes_pitch_and_length_together(hear, a440, semitones, speed):
    heard = hear(Cue(a440), Controls(semitones=semitones))
    assert pitch_hz(heard) == pytest.approx(440 * speed, abs=1)
    assert len(heard) / RATE_HZ == pytest.approx(1 / speed, abs=0.001)


@pytest.mark.parametrize(("semitones", "speed"), [(-12, 0.5), (12, 2)])
def test_the_speed_changes_while_a_sound_plays(hear, a440, semitones, speed):
    heard = hear(Cue(a440), then=Controls(semitones=semitones))
    assert pitch_hz(heard[: RATE_HZ // 2]) == pytest.approx(440, abs=2)
    assert pitch_hz(heard[round(0.6 * RATE_HZ) :]) == pytest.approx(440 * speed, abs=4)


def test_a_held_speaker_is_opened_once_and_closed_when_released(sound_card, stereo):
    speaker = Speaker()
    speaker.hold()
    for _ in range(2):
        play(Cue(stereo, end_s=0.1), speaker)
    [output] = sound_card.outputs
    assert not output.is_closed
    speaker.release()
    assert output.is_closed


def test_a_speaker_that_fails_is_named_and_opened_afresh(sound_card, stereo):
    def unplug(_):
        raise sound_card.PortAudioError("Device unavailable")

    speaker = Speaker()
    speaker.hold()
    with pytest.raises(DeviceError, match="stopped working"):
        play(Cue(stereo), speaker, position=unplug)
    play(Cue(stereo, end_s=0.1), speaker)
    assert [output.is_closed for output in sound_card.outputs] == [True, False]
    speaker.release()


def test_without_portaudio_the_message_says_what_to_install(monkeypatch, stereo):
    def import_(name, *arguments, real=builtins.__import__, **options):
        if name == "sounddevice":
            raise OSError("PortAudio library not found")
        return real(name, *arguments, **options)

    monkeypatch.setattr(builtins, "__import__", import_)
    with pytest.raises(DeviceError, match="libportaudio2"):
        play(Cue(stereo), Speaker())
