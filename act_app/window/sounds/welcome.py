"""The welcome screen of an empty library: ways to open sounds, samples, and the EfficientAT download."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from act_app.window.fitting import Scrolled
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
        download_model: Callable[[], None],
    ) -> None:
        super().__init__()
        self._theme = theme
        self._picture = Label()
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
        open_buttons = row(
            STRETCH,
            button(theme, "Open files…", "file-music-outline", ask_for_files, "primary"),
            button(theme, "Open folder…", "folder-outline", ask_for_folder),
            button(theme, "Start live captions", "microphone", listen),
            STRETCH,
        )
        sample_buttons = row(STRETCH, *self.samples, STRETCH)
        content = column(
            STRETCH,
            self._picture,
            title,
            advice,
            open_buttons,
            Label(),
            samples,
            sample_buttons,
            STRETCH,
            spacing=14,
        )
        self._zone = frame(content, "drop-zone")

        description = column(
            Label("Get better captions", "title"),
            Label(
                "With a second model, EfficientAT, captions are right more often and know more sounds. "
                "It is a 20 MB download, and then works offline.",
                "muted",
                wrap=True,
            ),
            spacing=2,
        )
        self.download_button = button(theme, "Download EfficientAT", "download", download_model)
        self.download_card = frame(
            row(description, self.download_button, grow=description, margin=16), "card"
        )
        self.setLayout(column(Scrolled(column(self._zone, self.download_card, grow=self._zone, spacing=10))))
        theme.changed.connect(self._draw_icon)
        self._draw_icon()

    def set_highlighted(self, on: bool) -> None:
        restyle(self._zone, "active", on)

    def _draw_icon(self) -> None:
        self._picture.setPixmap(
            self._theme.icon("tray-arrow-down", self._theme.colours.accent, large=True).pixmap(72, 72)
        )
