"""The player's controls: play, loop, reverse, auto-play, the time, varispeed and volume."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QFrame, QPushButton, QSizePolicy, QSlider

from act_app.settings import VOLUMES_DB, Settings
from act_app.window.inspector.player import Player
from act_app.window.theme import Theme
from act_app.window.widgets import Label, ShortenedLabel, button, row
from act_core.audio.devices.playback import MAX_SEMITONES

SLIDER_WIDTHS = (36, 100)  # pixels, the least and the most


class Fader(QSlider):
    """A slider that a double click returns to zero. A click leaves the keyboard with the list of sounds."""

    def __init__(self, name: str, keys: str, values: range) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setRange(values[0], values[-1])
        self.setPageStep(6)
        self.setAccessibleName(name)
        self.setToolTip(f"{name} ({keys}). Double-click to reset it.")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumWidth(SLIDER_WIDTHS[0])
        self.setMaximumWidth(SLIDER_WIDTHS[1])

    def nudge(self, by: int) -> None:
        self.setValue(self.value() + by)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.setValue(0)


class Transport(QFrame):
    def __init__(self, player: Player, theme: Theme) -> None:
        super().__init__()
        self._player = player
        self._theme = theme
        self.play_button = button(theme, "Play or pause (Space)", "play", player.toggle, "flat")
        self.loop_button = self._switch("Loop (L)", "repeat", player.toggle_loop)
        self.reverse_button = self._switch("Play backwards (R)", "rewind-outline", player.toggle_reverse)
        self.auto_play_button = self._switch(
            "Play each sound as you step to it (A)", "playlist-play", player.toggle_auto_play
        )
        self.time = ShortenedLabel(role="muted")
        self.time.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.time.setMinimumWidth(self.fontMetrics().horizontalAdvance("0:00.0 / 0:00.0 "))
        self.speed = Fader("Speed, in semitones", "- and =", range(-MAX_SEMITONES, MAX_SEMITONES + 1))
        self.volume = Fader("Volume", "Ctrl+Down and Ctrl+Up", VOLUMES_DB)
        self._speed_text = self._read_out("+24 st")
        self._volume_text = self._read_out("+12 dB")
        buttons = (self.play_button, self.loop_button, self.reverse_button, self.auto_play_button)
        layout = row(*buttons, spacing=2)
        layout.addSpacing(6)
        layout.addWidget(self.time, 1)
        for name, icon, fader, text in (
            ("speed", "speedometer", self.speed, self._speed_text),
            ("volume", "volume-medium", self.volume, self._volume_text),
        ):
            reset = button(theme, f"Reset the {name}", icon, partial(fader.setValue, 0), "flat")
            reset.setFixedWidth(reset.iconSize().width() + 4)
            layout.addWidget(reset)
            layout.addWidget(fader, 2)
            layout.addWidget(text)
        layout.setContentsMargins(0, 4, 0, 0)
        self.setLayout(layout)
        self.setProperty("role", "footer")

        self.speed.valueChanged.connect(lambda semitones: player.adjust(semitones=semitones))
        self.volume.valueChanged.connect(lambda volume_db: player.adjust(volume_db=volume_db))
        player.changed.connect(self._refresh)
        player.task.busy_changed.connect(
            lambda busy: theme.decorate(self.play_button, "pause" if busy else "play")
        )
        self._refresh()

    def restore(self, settings: Settings) -> None:
        self.volume.setValue(settings.volume_db)
        if settings.auto_play != self._player.auto_play:
            self._player.toggle_auto_play()

    def _switch(self, text: str, icon: str, toggle: Callable[[], None]) -> QPushButton:
        made = button(self._theme, text, icon, toggle, "flat")
        made.setCheckable(True)
        return made

    def _read_out(self, widest: str) -> Label:
        """Of a fixed width, so that the slider beside it stays under the pointer."""
        label = Label(role="muted")
        label.setIndent(3)
        label.setFixedWidth(self.fontMetrics().horizontalAdvance(widest) + 4)
        return label

    def _refresh(self) -> None:
        player = self._player
        controls = player.controls
        self.loop_button.setChecked(controls.loop)
        self.reverse_button.setChecked(player.reverse)
        self.auto_play_button.setChecked(player.auto_play)
        self._speed_text.say(_signed(controls.semitones, "st"), "changed" if controls.semitones else "muted")
        self._speed_text.setToolTip(f"{controls.speed:.0%} of the recorded speed")
        self._volume_text.setText(_signed(controls.volume_db, "dB"))


def _signed(value: float, unit: str) -> str:
    return f"{value:+g} {unit}" if value else f"0 {unit}"
