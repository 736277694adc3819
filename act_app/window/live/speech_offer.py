"""A strip that offers spoken words in one click, once speech has been heard while they are off."""

from PySide6.QtWidgets import QFrame

from act_app.window.live.controller import LiveController
from act_app.window.theme import Theme
from act_app.window.widgets import Label, button, row
from act_core.model_store.catalogue import WHISPERS
from act_core.model_store.whispers import RECOMMENDED, installed_whispers


class SpeechOffer(QFrame):
    def __init__(self, live: LiveController, theme: Theme) -> None:
        super().__init__()
        self._live = live
        self._model = RECOMMENDED
        self.label = Label(wrap=True)
        self.accept_button = button(theme, "Show the words", "", self._accept, "primary")
        self.decline_button = button(theme, "Not now", "", live.end_offer_of_words)
        layout = row(self.label, self.accept_button, self.decline_button, grow=self.label)
        layout.setContentsMargins(14, 4, 4, 4)
        self.setLayout(layout)
        self.setProperty("role", "strip")
        self.hide()
        live.changed.connect(self._refresh)

    def _refresh(self) -> None:
        if self._live.offers_words and self.isHidden():
            installed = [whisper.name for whisper in installed_whispers()]
            self._model = RECOMMENDED if RECOMMENDED in installed or not installed else installed[0]
            download = "" if installed else f" Words need one download of {WHISPERS[self._model]} MB."
            self.label.setText(f"Speech was heard.{download}")
        self.setVisible(self._live.offers_words)

    def _accept(self) -> None:
        self._live.end_offer_of_words()
        self._live.words_requested.emit(self._model)
