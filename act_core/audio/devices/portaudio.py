"""Access to PortAudio. It is loaded on first use, so that the rest of the app works without it."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock
from typing import Any, Literal

from act_core.errors import DeviceError

_lock = RLock()
_open_streams: set[object] = set()


@contextmanager
def portaudio(*, rescan: bool = False) -> Iterator[Any]:
    """The sounddevice module, for one thread at a time. `rescan` finds newly plugged devices."""
    with _lock:
        try:
            import sounddevice
        except OSError as error:
            raise DeviceError(
                "PortAudio is missing, so nothing can be played or recorded. "
                "Install it: sudo apt-get install libportaudio2 (on Fedora and Arch: portaudio)"
            ) from error
        try:
            # PortAudio lists devices only as it starts, and starting again would end any stream.
            if rescan and not _open_streams:
                sounddevice._terminate()
                sounddevice._initialize()
            yield sounddevice
        except sounddevice.PortAudioError as error:
            raise DeviceError(f"The sound device cannot be used: {error.args[0]}") from error


@contextmanager
def open_stream(kind: Literal["InputStream", "OutputStream"], **settings: object) -> Iterator[Any]:
    with portaudio() as sounddevice:
        stream = getattr(sounddevice, kind)(dtype="float32", **settings)
        _open_streams.add(stream)
    try:
        stream.start()
        yield stream
    except sounddevice.PortAudioError as error:
        raise DeviceError(f"The sound device stopped working: {error.args[0]}") from error
    finally:
        with _lock:
            stream.close()
            _open_streams.discard(stream)
