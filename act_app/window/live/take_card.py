"""A picture of one take of a sound that is being taught, for someone who cannot check it by ear."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QImage, QPixmap
from PySide6.QtWidgets import QFrame, QLabel

from act_app.window.theme import Theme
from act_app.window.widgets import Label, button, column
from act_core.audio.stream import Samples
from act_core.live.alerts.recordings import RATE_HZ
from act_core.live.alerts.spectrogram import decibels, power_spectrogram
from act_core.live.alerts.takes import LEAD_S, SOUND_S

PICTURE_SIZE = QSize(120, 90)
RANGE_DB = 55
PITCHES_HZ = np.geomspace(7_000, 120, PICTURE_SIZE.height() + 1)  # the edges of the rows, from the top
FFT_SIZE = 1_024


class TakeCard(QFrame):
    def __init__(self, take: Samples, title: str, theme: Theme, remove: Callable[[], object]) -> None:
        super().__init__()
        self.picture = QLabel(pixmap=_spectrogram(take, theme))
        self.picture.setAccessibleName(f"A picture of {title}: time runs across, and pitch up")
        self.remove_button = button(theme, "Remove", "", remove)
        self.remove_button.setAccessibleName(f"Remove {title}")
        self.remove_button.setAutoDefault(False)
        self.setLayout(
            column(Label(title.capitalize(), "muted"), self.picture, self.remove_button, spacing=4)
        )


def _spectrogram(take: Samples, theme: Theme) -> QPixmap:
    """Every take has the same scale of time, so that they can be compared."""
    wave = np.pad(take, (FFT_SIZE // 2, max(0, round((LEAD_S + SOUND_S) * RATE_HZ) - len(take))))
    power = power_spectrogram(wave, FFT_SIZE, len(wave) // PICTURE_SIZE.width())
    first_bins = (PITCHES_HZ[::-1] * FFT_SIZE / RATE_HZ).astype(int)
    rows_db = decibels(np.maximum.reduceat(power, first_bins, axis=1)[:, :-1]).T[::-1]
    strength = np.clip(1 + (rows_db - rows_db.max()) / RANGE_DB, 0, 1)
    paper, ink = (np.array(QColor(colour).getRgb()) for colour in (theme.colours.panel, theme.colours.text))
    pixels = np.ascontiguousarray(paper + strength[..., None] ** 2 * (ink - paper), np.uint8)
    image = QImage(pixels.data, pixels.shape[1], pixels.shape[0], QImage.Format.Format_RGBA8888)
    return QPixmap.fromImage(
        image.scaled(PICTURE_SIZE, mode=Qt.TransformationMode.SmoothTransformation).copy()
    )
