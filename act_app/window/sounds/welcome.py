"""The empty window: what to do, something to try, and the larger model."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from act_app.window.theme import Theme
from act_app.window.widgets import STRETCH, Label, button, column, frame, restyle, row
from act_resources import sample_sounds


class Welcome(QWidget):
    def __init__(
        self,
        theme: Theme,
        *,
        open_paths: Callable[[list[str]], None],
        ask_for_files: Callable[[], None],
        ask_for_folder: Callable[[], None],
        listen: Callable[[], None],
        get_model: Callable[[], None],
    ) -> None:
        super().__init__()
        self._theme, self._picture = theme, Label()
        title = Label("Drop a sound here", "display")
        advice = Label("Sounds, videos or whole folders. Nothing leaves this computer.", "muted")
        samples = Label("Or try a sample", "heading")
        for label in (self._picture, title, advice, samples):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.samples = [
            button(
                theme, path.stem.replace("-", " ").capitalize(), "waveform", partial(open_paths, [str(path)])
            )
            for path in sample_sounds()
        ]
        opening = row(
            STRETCH,
            button(theme, "Open files…", "file-music-outline", ask_for_files, "primary"),
            button(theme, "Open a folder…", "folder-outline", ask_for_folder),
            button(theme, "Caption what is around me", "microphone", listen),
            STRETCH,
        )
        trying = row(STRETCH, *self.samples, STRETCH)
        content = column(
            STRETCH, self._picture, title, advice, opening, Label(), samples, trying, STRETCH, spacing=14
        )
        self._zone = frame(content, "drop-zone")

        pitch = column(
            Label("Recognise more sounds with the larger model", "title"),
            Label(
                "EfficientAT learnt from two million clips. It is a 20 MB download, and then works offline.",
                "muted",
                wrap=True,
            ),
            spacing=2,
        )
        self.get_button = button(theme, "Get the larger model", "download", get_model)
        self.offer = frame(row(pitch, self.get_button, grow=pitch, margin=16), "card")
        self.setLayout(column(self._zone, self.offer, grow=self._zone, spacing=10))
        theme.changed.connect(self._draw)
        self._draw()

    def light_up(self, on: bool) -> None:
        restyle(self._zone, "active", on)

    def _draw(self) -> None:
        self._picture.setPixmap(
            self._theme.icon("tray-arrow-down", self._theme.colours.accent, large=True).pixmap(72, 72)
        )
