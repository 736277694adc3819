"""Send alerts to the user's ntfy topic and webhook, and show it when one does not arrive."""

from functools import partial

from PySide6.QtCore import QObject

from act_app.window.live.controller import LiveController
from act_app.window.tasks import Run, Task
from act_core.live.destinations import Destination, destinations_of
from act_core.live.events import Line
from act_core.live.messages import Message


class Messenger(QObject):
    def __init__(self, live: LiveController, parent: QObject) -> None:
        super().__init__(parent)
        self._live = live
        self._tasks = {"ntfy": Task(self), "webhook": Task(self)}  # so that a slow one delays no other
        for task in self._tasks.values():
            task.failed.connect(self._show_failure)
        live.messaged.connect(self._pass_on)

    def _pass_on(self, message: Message) -> None:
        if message.event != "notice":
            settings = self._live.settings
            for destination in destinations_of(ntfy=settings.ntfy, webhook=settings.webhook):
                self._tasks[destination.service].start(partial(_send, destination, message))

    def _show_failure(self, failure: str) -> None:
        self._live.noticed.emit(failure)
        self._live.line_received.emit(Line("notice", failure))
        self._live.messaged.emit(Message("notice", "A message was not sent", failure))


def _send(destination: Destination, message: Message, run: Run) -> None:
    destination.send(message, run.stop)
