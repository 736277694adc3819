import sys
from types import SimpleNamespace

import pytest

from act_core.audio.devices import capture
from act_core.errors import DeviceError


def test_a_failure_to_capture_the_computers_sound_gives_its_cause(monkeypatch):
    def default_speaker():
        raise RuntimeError("Error 0x88890004")

    soundcard = SimpleNamespace(default_speaker=default_speaker, set_name=lambda _: None)
    monkeypatch.setitem(sys.modules, "soundcard", soundcard)
    with pytest.raises(DeviceError, match=r"cannot be captured \(Error 0x88890004\)"):
        next(capture.loopback_blocks())
