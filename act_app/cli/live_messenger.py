"""Pass live events on to the desktop and to other devices, without ever holding up the listener."""

import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event

from act_app.notifications import DesktopNotifications
from act_core.live.destinations import Destination, MessageError
from act_core.live.events import LiveEvent
from act_core.live.messages import Message, message_for, trial_message


class LiveMessenger:
    """Each receiver has a thread, so that one that is slow delays no other."""

    def __init__(
        self, destinations: Sequence[Destination], warn: Callable[[str], None], stop: Event, *, notify: bool
    ) -> None:
        self.has_failed = False
        self._warn = warn
        self._stop = stop
        self._desktop = DesktopNotifications() if notify else None
        self._desktop_thread = ThreadPoolExecutor(1)
        self._threads = {destination: ThreadPoolExecutor(1) for destination in destinations}

    def pass_on(self, event: LiveEvent) -> None:
        if message := message_for(event):
            self._desktop_thread.submit(self._notify, message)
            for destination, thread in self._threads.items():
                thread.submit(self._send, destination, message)

    def close(self) -> None:
        """Wait for the last messages."""
        for thread in (self._desktop_thread, *self._threads.values()):
            thread.shutdown()

    def _notify(self, message: Message) -> None:
        if self._desktop and not self._desktop.show(message):
            self._warn(f"“{message.title}” was not shown: this desktop has no notification service")

    def _send(self, destination: Destination, message: Message) -> None:
        try:
            destination.send(message, self._stop)
        except MessageError as error:
            self.has_failed = True
            self._warn(str(error))


def send_test(destinations: Sequence[Destination]) -> bool:
    """Return whether it reached them all."""
    reached_all = True
    for destination in destinations:
        try:
            destination.send(trial_message())
        except MessageError as error:
            print(f"error: {error}", file=sys.stderr)
            reached_all = False
        else:
            print(f"The test reached {destination}.")
    return reached_all
