"""`act-captioner live`."""

import io
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from threading import Event, Thread
from typing import cast

from act_app import error_log
from act_app.cli.choices import options_of
from act_app.cli.live_screen import Screen
from act_core.audio.devices.microphone import list_microphones
from act_core.audio.files.opening import open_file
from act_core.errors import AudioError, DeviceError
from act_core.live import sources
from act_core.live.alerts.kinds import KINDS, NO_SAFETY_DEVICE, SENSITIVITIES, Sensitivity
from act_core.live.recorder import record
from act_core.live.alerts.taught import taught_sounds
from act_core.live.alerts.settings import TAUGHT, WORD, AlertSettings


def run(arguments: Namespace) -> int:
    if arguments.list:
        print(*list_microphones(), sources.OUTPUT, sep="\n")
        return 0
    if arguments.record and os.path.lexists(arguments.record):
        raise AudioError(f"{arguments.record}: it exists, and will not be overwritten")
    arguments.speech |= bool(arguments.alert_word)
    watch, source, options = _watch(arguments), _source(arguments), options_of(arguments)

    from act_core import Captioner
    from act_core.live.listener import Listener

    error_log.watch()
    stop = Event()
    screen = Screen(stop, as_json=arguments.format == "json", notify=arguments.notify)
    captioner = Captioner(arguments.model, device=arguments.device, precision=arguments.precision)
    listener = Listener(captioner, options, watch, screen.show)
    print(f"Listening; Ctrl-C stops. {NO_SAFETY_DEVICE}", file=sys.stderr, flush=True)
    with ThreadPoolExecutor(1) as pool, _stopping_gently(stop):
        recording = arguments.record and pool.submit(record, arguments.record, lambda: screen.ring, stop)
        if recording:
            recording.add_done_callback(lambda done: screen.warn(str(done.exception() or "")))
        listener.run(source, stop)
    screen.finish()
    return int(bool(listener.failed or (recording and recording.exception())))


@contextmanager
def _stopping_gently(stop: Event) -> Iterator[None]:
    """The first Ctrl-C lets the last words be written. A second does not wait."""

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        Thread(target=stop.set).start()  # this thread may hold the event's lock

    former = {number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        stop.set()
        for number, handler in former.items():
            signal.signal(number, handler)


def _source(arguments: Namespace) -> sources.Source:
    name = arguments.input
    if name == "-":
        pipe = cast(io.RawIOBase, getattr(sys.stdin.buffer, "raw", sys.stdin.buffer))
        return sources.pipe(pipe, rate_hz=arguments.rate, channels=arguments.channels)
    if name and os.path.isfile(name):  # noqa: PTH113 (Path.is_file raises for a device's long name)
        with open_file(name):
            return sources.recording(name)
    source = sources.device(name if name in (None, sources.OUTPUT) else _microphone(name))
    with source.open():  # so that a device that is not there at all is an error, and not waited for
        return source


def _microphone(wanted: str) -> str:
    names: list[str] = []
    with suppress(DeviceError):
        names = list_microphones()
    fitting = (
        [wanted] if wanted in names else [name for name in names if wanted.casefold() in name.casefold()]
    )
    if len(fitting) != 1:
        trouble = "several microphones fit" if fitting else "there is no such file or microphone"
        raise DeviceError(f"{wanted}: {trouble} (microphones: {'; '.join(fitting or names) or 'none'})")
    return fitting[0]


def _watch(arguments: Namespace) -> AlertSettings:
    def parted(text: str) -> tuple[str, Sensitivity]:
        name, _, how = text.rpartition("=")
        return (name, cast(Sensitivity, how)) if how in SENSITIVITIES else (text, arguments.sensitivity)

    keys = {sound.name.casefold(): TAUGHT + sound.name for sound in taught_sounds()[0]}
    wanted = dict.fromkeys([*KINDS, *keys.values()] if arguments.alert is None else (), arguments.sensitivity)
    keys |= {key: key for key in KINDS}
    for name, how in (parted(text) for text in arguments.alert or () if text != "none"):
        if name.casefold() not in keys:
            arguments.refuse(f"there is no alert called {name!r}: choose from {', '.join(keys)}")
        wanted[keys[name.casefold()]] = how
    return AlertSettings(wanted | {WORD + word: how for word, how in map(parted, arguments.alert_word)})
