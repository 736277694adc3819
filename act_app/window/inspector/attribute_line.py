"""How the sound sounds, in a line: "Three times · fast · dry · -18.2 LUFS · -1.0 dBTP"."""

from PySide6.QtCore import Qt

from act_app.window.widgets import Label
from act_core.attributes.names import COUNT, REPETITION, Attributes, in_words


class AttributeLine(Label):
    def __init__(self) -> None:
        super().__init__(role="muted", wrap=True)
        self.setIndent(5)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.setToolTip("Measured from the audio. Whatever is not sure is left out.")

    def show_attributes(self, attributes: Attributes) -> None:
        phrases = in_words(attributes)
        if COUNT in phrases:  # which says it already
            phrases.pop(REPETITION, None)
        text = "  ·  ".join(phrase.replace(" ", "\N{NO-BREAK SPACE}") for phrase in phrases.values())
        self.setText(
            text[:1].upper() + text[1:]
        )  # an empty line keeps its room, so that the plots stay still
