"""A menu of a video's sound tracks, which shows only when it has several."""

from collections.abc import Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox

from act_core.audio.stream import Track
from act_core.text import one_line

MAX_TITLE_LENGTH = 24


class TrackChooser(QComboBox):
    chosen = Signal(int)  # a track's number

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Sound track")
        self.setToolTip("The sound track to caption and play")
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.activated.connect(lambda index: self.chosen.emit(self.itemData(index)))
        self.hide()

    def show_tracks(self, tracks: Sequence[Track], current: int = 1) -> None:
        self.clear()
        for track in tracks:
            self.addItem(_name_of(track), track.number)
        self.setCurrentIndex(self.findData(current))
        self.setVisible(len(tracks) > 1)


def _name_of(track: Track) -> str:
    details = [one_line(text)[:MAX_TITLE_LENGTH] for text in (track.title, track.language) if text]
    return "  ·  ".join([f"Track {track.number}", *details])
