"""`act-captioner live`."""

import io
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Event, Thread
from typing import cast

from act_app import error_log
from act_app.cli.choices import options_of
from act_app.cli.live_alerts import AlertFlagError, alert_settings
from act_app.cli.live_messenger import LiveMessenger, send_test
from act_app.cli.live_printer import LivePrinter
from act_app.cli.offer import offer_efficientat
from act_core.audio.devices.microphone import find_microphone, list_microphones
from act_core.audio.files.opening import open_file
from act_core.errors import AudioError
from act_core.live.destinations import destinations_of
from act_core.live.events import LiveEvent
from act_core.live.inputs import SYSTEM_OUTPUT, LiveInput, device_input, file_input, pipe_input
from act_core.live.recorder import record
from act_core.tagging.alert_kinds import NO_SAFETY_DEVICE


def run(arguments: Namespace) -> int:
    if arguments.list:
        print(*list_microphones(), SYSTEM_OUTPUT, sep="\n")
        return 0
    destinations = destinations_of(ntfy=arguments.ntfy, webhook=arguments.webhook)
    if arguments.test_message:
        if not destinations:
            arguments.refuse("--test-message needs --ntfy or --webhook")
        return 0 if send_test(destinations) else 1
    if arguments.record and os.path.lexists(arguments.record):
        raise AudioError(f"{arguments.record}: it exists, and will not be overwritten")
    try:
        alerts = alert_settings(arguments.alert, arguments.alert_word, arguments.sensitivity)
    except AlertFlagError as error:
        arguments.refuse(str(error))
    if arguments.alert_word:
        arguments.speech = True
    live_input = _choose_input(arguments)
    options = options_of(arguments)
    offer_efficientat(arguments.model)

    # These load torch, so the arguments are checked first.
    from act_core import Captioner
    from act_core.live.listener import Listener

    error_log.watch()
    stop = Event()
    printer = LivePrinter(stop, as_json=arguments.format == "json", offers_words=not options.speech)
    messenger = LiveMessenger(destinations, printer.warn, stop, notify=arguments.notify)

    def report(event: LiveEvent) -> None:
        messenger.pass_on(event)
        printer.show(event)

    captioner = Captioner(arguments.model, device=arguments.device, precision=arguments.precision)
    listener = Listener(captioner, options, alerts, report)
    print(f"Listening. Press Ctrl-C to stop. {NO_SAFETY_DEVICE}", file=sys.stderr, flush=True)
    with closing(messenger), ThreadPoolExecutor(1) as pool, _stop_on_interrupt(stop):
        recording = pool.submit(_record, arguments.record, printer, stop) if arguments.record else None
        listener.run(live_input, stop)
    printer.raise_if_failed()
    recording_failed = recording is not None and not recording.result()
    return 1 if listener.speech_failed or recording_failed or messenger.has_failed else 0


def _record(path: Path, printer: LivePrinter, stop: Event) -> bool:
    """Return whether it succeeded. Listening goes on if it does not."""
    try:
        record(path, lambda: printer.ring, stop)
    except AudioError as error:
        printer.warn(str(error))
        return False
    return True


@contextmanager
def _stop_on_interrupt(stop: Event) -> Iterator[None]:
    """The first Ctrl-C sets `stop`, so that the last words are printed. A second does not wait."""

    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        Thread(target=stop.set).start()  # this thread may hold the event's lock

    old_handlers = {number: signal.signal(number, interrupt) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        stop.set()
        for number, handler in old_handlers.items():
            signal.signal(number, handler)


def _choose_input(arguments: Namespace) -> LiveInput:
    """A file or a device is opened once here, so that one that cannot be used is an error at once."""
    name = arguments.input
    if name == "-":
        pipe = cast(io.RawIOBase, getattr(sys.stdin.buffer, "raw", sys.stdin.buffer))
        return pipe_input(pipe, rate_hz=arguments.rate, channels=arguments.channels)
    if name and os.path.isfile(name):  # noqa: PTH113 (Path.is_file raises for a device's long name)
        with open_file(name):
            return file_input(name)
    live_input = device_input(name if name in (None, SYSTEM_OUTPUT) else find_microphone(name))
    with live_input.open():
        return live_input
