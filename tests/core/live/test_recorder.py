import os
import stat
import sys
import weakref

import pytest
import soundfile
import soxr
from recordings import RATE_HZ

from act_core import AudioError
from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.live.recorder import new_recording_path, record


def record_once(path, wave):
    """Record `wave`, from a ring that already holds a copy of it."""
    ring = RingBuffer(RATE_HZ, 1)
    ring.write(wave[:, None])

    class StopAfterWave:
        def wait(self, _timeout):
            ring.write(wave[:, None])
            return True

    record(path, lambda: ring, StopAfterWave())


def test_a_recording_holds_only_what_came_after_it_began(tmp_path, siren):
    record_once(tmp_path / "a.flac", siren)
    assert soundfile.info(tmp_path / "a.flac").duration == pytest.approx(4, abs=0.01)


def test_a_recording_replaces_nothing(tmp_path, siren):
    (tmp_path / "a.flac").write_text("mine")
    with pytest.raises(AudioError, match="exists"):
        record_once(tmp_path / "a.flac", siren)
    assert (tmp_path / "a.flac").read_text() == "mine"


@pytest.mark.skipif(sys.platform != "linux", reason="it needs /dev/full")
def test_a_full_disk_is_named_as_the_cause(tmp_path, siren, monkeypatch):
    monkeypatch.setattr("act_core.live.recorder.private_opener", lambda *_: os.open("/dev/full", os.O_WRONLY))
    with pytest.raises(AudioError, match="could not be written: No space left on device"):
        record_once(tmp_path / "a.flac", siren)


@pytest.mark.skipif(sys.platform != "linux", reason="it needs /dev/full")
def test_a_failed_recording_frees_its_resampler(tmp_path, siren, monkeypatch):
    """Or it would be reported as a leak, in 17 lines, when the program exits."""
    resamplers = weakref.WeakSet()

    class WatchedResampler(soxr.ResampleStream):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            resamplers.add(self)

    monkeypatch.setattr(soxr, "ResampleStream", WatchedResampler)
    monkeypatch.setattr("act_core.live.recorder.private_opener", lambda *_: os.open("/dev/full", os.O_WRONLY))
    with pytest.raises(AudioError):
        record_once(tmp_path / "a.flac", siren)
    assert not resamplers


@pytest.mark.skipif(os.name != "posix", reason="it needs POSIX's permissions")
def test_recordings_are_private(siren):
    path = new_recording_path()
    record_once(path, siren)
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert stat.S_IMODE(path.parent.stat().st_mode) == 0o700
