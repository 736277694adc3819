"""The loudspeaker. It stays open between sounds, since finding and opening a device takes up to 0.2 s."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from threading import Lock
from typing import Any

from act_core.audio.devices.portaudio import open_stream, portaudio
from act_core.errors import DeviceError

BUFFER_S = 0.15  # enough to play on while the window holds the GIL


class Speaker:
    """One thread plays to it, and any other may call `hold` and `release`."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._cleanup = ExitStack()
        self._stream: Any = None
        self._is_held = False
        self._is_playing = False

    def hold(self) -> None:
        """Keep the device open after each sound."""
        self._is_held = True

    def release(self) -> None:
        """Close the device, now or when the sound that is playing ends."""
        with self._lock:
            self._is_held = False
            if not self._is_playing:
                self._close()

    @contextmanager
    def playing(self) -> Iterator[Any]:
        """A running stream. Leaving drops what it has buffered, so that the next sound need not wait."""
        with self._lock:
            self._is_playing = True
        try:
            with ExitStack() as cleanup:  # an error closes the stream, and is reworded as it passes
                cleanup.enter_context(self._cleanup.pop_all())
                stream, self._stream = self._stream, None
                if stream is None:
                    stream = cleanup.enter_context(open_stream("OutputStream", **_best_format()))
                else:
                    stream.start()
                yield stream
                stream.abort()
                self._stream, self._cleanup = stream, cleanup.pop_all()
        finally:
            with self._lock:
                self._is_playing = False
                if not self._is_held:
                    self._close()

    def _close(self) -> None:
        self._stream = None
        self._cleanup.close()


def _best_format() -> dict[str, float]:
    """The device's own rate, which serves every file, in stereo if it can."""
    with portaudio(rescan=True) as sounddevice:
        if sounddevice.default.device[1] < 0:
            raise DeviceError("No loudspeaker or headphones were found.")
        device = sounddevice.query_devices(kind="output")
        settings = {
            "samplerate": int(device["default_samplerate"]),
            "channels": min(2, device["max_output_channels"]),
        }
        try:
            sounddevice.check_output_settings(dtype="float32", **settings)
        except sounddevice.PortAudioError as error:
            message = f"{device['name']} cannot be played to; another program may be using it."
            raise DeviceError(message) from error
        return settings | {"latency": BUFFER_S}
