import builtins

import numpy as np
import pytest
import soundfile
from recordings import write

from act_core import DeviceError
from act_core.audio.devices.playback import play


def test_a_region_plays_with_the_files_own_samples(sound_card, tmp_path, siren):
    path, times = write(tmp_path / "a.wav", np.outer(siren, [1, 0.5]), 48_000, subtype="PCM_24"), []
    play(str(path), 1, 1.5, times.append)
    [output] = sound_card.outputs
    assert output.rate_hz == 48_000
    np.testing.assert_array_equal(np.concatenate(output.blocks), soundfile.read(path)[0][48_000:72_000])
    assert times == sorted(times)
    assert times[-1] == 1.5


def test_what_the_loudspeaker_refuses_is_converted(sound_card, tmp_path, siren):
    play(str(write(tmp_path / "a.wav", np.outer(siren[:22_050], [1] * 6), 192_000)), 0, None, lambda _: None)
    assert np.concatenate(sound_card.outputs[0].blocks).shape == (22_050, 2)


def test_without_portaudio_the_message_says_what_to_install(monkeypatch, tmp_path, siren):
    def import_(name, *arguments, real=builtins.__import__, **options):
        if name == "sounddevice":
            raise OSError("PortAudio library not found")
        return real(name, *arguments, **options)

    monkeypatch.setattr(builtins, "__import__", import_)
    with pytest.raises(DeviceError, match="libportaudio2"):
        play(str(write(tmp_path / "a.wav", siren)), 0, None, print)
