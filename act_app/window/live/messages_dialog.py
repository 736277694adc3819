"""The dialog in which the user sets, and tests, where else alerts are sent."""

from contextlib import suppress

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QWidget

from act_app.window.live.controller import LiveController
from act_app.window.tasks import Task
from act_app.window.theme import Theme
from act_app.window.widgets import STRETCH, Label, announce, button, column, row
from act_core.live.destinations import Destination, MessageError, Service, parse_address
from act_core.live.messages import trial_message

MESSAGES_TITLE = "Send alerts to a phone or a smart home"
INTRODUCTION = (
    "Each alert, and the loss of the microphone, is sent as a line of text. No audio, captions or speech are "
    "sent. Leave an address empty to send nothing there."
)
NTFY_HELP = (
    "For a phone or a watch: subscribe to a topic in the ntfy app. Anyone who knows the topic can read it, "
    "so choose a name that is hard to guess."
)
WEBHOOK_HELP = "For Home Assistant or another service, which gets a POST request with JSON."
WIDTH = 560


class AddressField(QWidget):
    def __init__(self, service: Service, name: str, help_text: str, theme: Theme) -> None:
        super().__init__()
        self._service = service
        self._task = Task(self)
        self.address = QLineEdit(clearButtonEnabled=True)
        self.address.setAccessibleName(name)
        self.test_button = button(theme, "Send a test", "", self._test)
        self.test_button.setAccessibleName(f"Send a test to the {name}")
        self.test_button.setAutoDefault(False)
        self.outcome = Label(wrap=True)
        self.outcome.hide()
        entry = row(self.address, self.test_button, grow=self.address)
        self.setLayout(
            column(
                Label(name, "heading"), Label(help_text, "muted", wrap=True), entry, self.outcome, spacing=4
            )
        )
        self._task.failed.connect(self._show_failure)
        self.address.textEdited.connect(self.outcome.hide)

    def value(self) -> str | None:
        """None if it is empty. Raises `MessageError`, having shown it."""
        try:
            return parse_address(self.address.text()) if self.address.text().strip() else None
        except MessageError as error:
            self._show_failure(f"This cannot be used: {error}")
            raise

    def _test(self) -> None:
        destination = Destination(self._service, self.address.text())
        self.outcome.say("Sending…", "muted")
        self._task.start(lambda _: destination.send(trial_message()), then=self._show_success)

    def _show_success(self, _: None) -> None:
        self.outcome.say("The server accepted the test. Check that it arrived.", "")
        announce(self, self.outcome.text())

    def _show_failure(self, message: str) -> None:
        self.outcome.say(message, "error")
        announce(self, message, urgent=True)


class MessagesDialog(QDialog):
    """It is kept after it closes, since a test may still be under way."""

    def __init__(self, live: LiveController, theme: Theme, parent: QWidget) -> None:
        super().__init__(parent)
        self._live = live
        self.ntfy = AddressField("ntfy", "ntfy topic", NTFY_HELP, theme)
        self.ntfy.address.setPlaceholderText("https://ntfy.sh/your-topic")
        self.webhook = AddressField("webhook", "Webhook", WEBHOOK_HELP, theme)
        self.webhook.address.setPlaceholderText("http://homeassistant.local:8123/api/webhook/your-id")
        choices = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(choices.Save | choices.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        introduction = Label(INTRODUCTION, wrap=True)
        self.setLayout(column(introduction, self.ntfy, self.webhook, STRETCH, buttons, spacing=14, margin=20))
        self.setWindowTitle(MESSAGES_TITLE)
        self.setMinimumWidth(WIDTH)

    def open(self) -> None:
        for field, address in (
            (self.ntfy, self._live.settings.ntfy),
            (self.webhook, self._live.settings.webhook),
        ):
            field.address.setText(address or "")
            field.outcome.hide()
        super().open()

    def accept(self) -> None:
        with suppress(MessageError):
            self._live.change_settings(ntfy=self.ntfy.value(), webhook=self.webhook.value())
            super().accept()
