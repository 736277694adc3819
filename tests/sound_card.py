"""A stand-in for the sounddevice module, with a microphone that loops a wave."""

import sys
import threading
import time
from contextlib import contextmanager
from queue import SimpleQueue
from types import SimpleNamespace

import numpy as np

from act_core.errors import DeviceError


class Stream:
    def __init__(self, **members):
        vars(self).update(members)


class SoundCard:
    class PortAudioError(Exception):
        pass

    def __init__(self):
        self.plugged_in = True
        self.room = np.zeros(44_100, np.float32)
        self.output_rates = {44_100, 48_000}
        self.outputs = []
        self.default = SimpleNamespace(hostapi=0, device=[0, 0])
        self._initialize()

    def install(self, monkeypatch):
        monkeypatch.setitem(sys.modules, "sounddevice", self)
        monkeypatch.setitem(sys.modules, "soundcard", None)  # there is no sound server
        monkeypatch.setattr("act_core.audio.devices.microphone.in_child", self._in_thread)

    @contextmanager
    def _in_thread(self, job, *arguments):
        """A child process would not see this card."""
        self._initialize()
        items = SimpleQueue()
        killed = threading.Event()

        def run():
            try:
                for item in job(*arguments):
                    items.put(item)
                    if killed.is_set():
                        return
            except DeviceError as error:
                items.put(error)

        def receive():
            while not isinstance(item := items.get(), DeviceError):
                yield item
            raise item

        threading.Thread(target=run, daemon=True).start()
        try:
            yield receive()
        finally:
            killed.set()
            items.put(DeviceError("It was killed."))

    def _terminate(self):
        self._listed = False

    def _initialize(self):
        self._listed = self.plugged_in  # like PortAudio, it looks for devices only as it starts

    def query_devices(self, kind=None):
        device = {"name": "USB <mic>", "index": 0, "hostapi": 0, "default_samplerate": 44_100.0}
        device |= {"max_input_channels": 2, "max_output_channels": 2}
        if kind:
            return device
        return [device] if self._listed else []

    def check_output_settings(self, samplerate, **_):
        if samplerate not in self.output_rates:
            raise self.PortAudioError("Invalid sample rate")

    def InputStream(self, callback, samplerate, channels, **_):
        assert samplerate == 44_100, "the only rate that it offers"
        assert channels == 2, "the only layout that it offers"
        closed = threading.Event()

        def deliver():
            frames = np.arange(2_205)
            status = SimpleNamespace(input_overflow=False)
            while self.plugged_in and not closed.wait(0.025):
                callback(np.repeat(self.room.take(frames, mode="wrap")[:, None], 2, axis=1), 0, 0, status)
                frames += len(frames)

        return Stream(start=threading.Thread(target=deliver, daemon=True).start, close=closed.set)

    def OutputStream(self, samplerate, channels, **_):
        output = SimpleNamespace(rate_hz=samplerate, channels=channels, blocks=[], is_closed=False)
        self.outputs.append(output)

        def write(block):
            output.blocks.append(block.copy())
            time.sleep(0.002)

        def close():
            output.is_closed = True

        settings = {"samplerate": samplerate, "channels": channels, "latency": 0, "write_available": 4_096}
        return Stream(start=list, abort=list, close=close, write=write, **settings)
