"""The inspector: the chosen sound's caption, pictures, alternatives and tags."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QApplication, QFrame, QListWidget, QListWidgetItem, QSizePolicy

from act_app.window.dragging import drag_files
from act_app.window.inspector.caption_editor import CaptionEditor
from act_app.window.inspector.navigator import Navigator
from act_app.window.inspector.player import Player
from act_app.window.inspector.region_strip import RegionStrip
from act_app.window.inspector.review_row import ReviewRow
from act_app.window.inspector.segment_dialog import SegmentDialog
from act_app.window.inspector.transcript import Transcript
from act_app.window.sounds.controller import LibraryController
from act_app.window.tag_bars import TagBars
from act_app.window.theme import Theme
from act_app.window.widgets import STRETCH, Label, ShortenedLabel, button, column, frame, row, tip
from act_core.audio.files.overview import Overview
from act_core.errors import AudioError
from act_core.formats.times import clock
from act_core.library.edits import with_segment
from act_core.library.record import Presence, Record, State
from act_core.timeline import Segment, Timeline

UNSURE = "The model is unsure of this sound, so the caption is a guess or a general word."
ABSENT = {
    Presence.OFFLINE: "Its drive or folder is not there. Nothing is lost: it comes back with them.",
    Presence.MISSING: "The file has gone. If it was moved, drop its new folder here to keep its edits.",
}


class Inspector(QFrame):
    accepted = Signal()
    left = Signal()  # an edit has ended, and the keyboard should go back to the table

    def __init__(self, controller: LibraryController, theme: Theme) -> None:
        super().__init__()
        self._controller, self._library, self._theme = controller, controller.library, theme
        self.record: Record | None = None
        self._path: str | None = None
        self._version: object = None  # of what is drawn
        self.timeline: Timeline | None = None
        self.title = ShortenedLabel(role="title")
        self.facts = Label(role="muted")
        self.note = Label(wrap=True)
        self.editor, self.plots, self.player = CaptionEditor(theme), Navigator(theme), Player(self)
        self.region = RegionStrip(theme, self.plots.clear_region, self.edit_segment)
        self.tag_bars = TagBars(theme, rows=4)
        self.review = ReviewRow(theme, self.accepted.emit)
        self.transcript = Transcript()
        self.alternatives, self._time = QListWidget(), Label(role="muted")
        self.copy_button = button(theme, "Copy the caption", "content-copy", self._copy, "flat")
        self.revert_button = button(
            theme, "Go back to the model's caption", "restore", lambda: self._replace(""), "flat"
        )
        self.play_button = button(theme, "Play or pause", "play", self.player.toggle, "flat")
        self._lay_out()

        controller.changed.connect(self._refresh)
        controller.region_captioned.connect(self.region.show_result)
        self.editor.committed.connect(lambda caption: self._edit(caption=caption))
        self.review.committed.connect(lambda tags: self._edit(tags=tags))
        self.plots.retimed.connect(lambda segments: self._edit(segments=segments))
        self.plots.segment_opened.connect(self.edit_segment)
        self.region.dragged_out.connect(self._drag_region)
        self.editor.left.connect(self.left)
        self.review.tags.returnPressed.connect(self.left)
        self.editor.finished.connect(self._show_caption)
        self.editor.pointed.connect(self.plots.show_attention)
        self.alternatives.itemActivated.connect(
            lambda item: self.choose_alternative(self.alternatives.row(item))
        )
        self.plots.drawn.connect(self._show_facts)
        self.plots.sought.connect(self.player.seek)
        self.transcript.sought.connect(self.player.seek)
        self.plots.region_changed.connect(self._caption_region)
        self.player.moved.connect(self._show_position)
        self.player.task.busy_changed.connect(
            lambda on: theme.decorate(self.play_button, "pause" if on else "play")
        )
        self.player.task.failed.connect(controller.noticed)

    def _lay_out(self) -> None:
        theme, plots = self._theme, self.plots
        self.note.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.note.setIndent(5)
        self.alternatives.setAccessibleName("Other captions")
        self.alternatives.setWordWrap(True)
        self.alternatives.setToolTip("To use one, double-click it, or press its number")
        self.alternatives.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.alternatives.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.tag_bars.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Minimum)
        transport = row(
            self.play_button,
            self._time,
            STRETCH,
            button(theme, "Zoom out", "magnify-minus-outline", plots.zoom_out, "flat"),
            button(theme, "Zoom in", "magnify-plus-outline", plots.zoom_in, "flat"),
            button(theme, "Show the whole sound", "arrow-expand-horizontal", plots.show_all, "flat"),
            spacing=4,
        )
        findings = row(spacing=24)
        findings.addWidget(self.transcript, 2)
        for heading, widget in (
            ("Other captions", self.alternatives),
            ("What the model heard", self.tag_bars),
        ):
            findings.addLayout(column(Label(heading, "heading"), widget, grow=widget, spacing=4), 1)
        self._body = frame(column(transport, plots, self.region, findings, grow=plots, spacing=6))
        caption = row(self.editor, self.revert_button, self.copy_button, grow=self.editor, spacing=2)
        top = row(self.title, self.facts, grow=self.title)
        top.setContentsMargins(5, 0, 5, 0)
        layout = column(
            top, caption, self.review, self.note, self._body, grow=self._body, spacing=6, margin=14
        )
        layout.addStretch(0)  # holds the rest at the top when there is nothing to draw
        self._content, self._nothing = frame(layout), Label("No sound matches the search.", "muted")
        self._nothing.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._nothing.hide()
        self.setLayout(column(self._content, self._nothing))
        self.setProperty("role", "card")

    def inspect(self, sound: int | None) -> None:
        if sound != (self.record and self.record.id):
            self.commit()
            self.editor.clearFocus()
            self.editor.show_caption("")  # and with it the last sound's undo history
            self.record, self._path = None if sound is None else self._library.records[sound], None
            self._refresh(sound)
            if self.record and self.record.state is State.WAITING:
                self._controller.hurry(self.record.id)
        self._content.setVisible(self.record is not None)
        self._nothing.setVisible(self.record is None)
        if not self.record:
            self._open(None)
        elif (
            moment := self._library.finder.moment(self.record, self._controller.view.query, typing=True)
        ) is not None:
            self.player.seek(moment)

    def commit(self) -> None:
        self.editor.commit()
        self.review.commit()

    def choose_alternative(self, number: int) -> None:
        if item := self.alternatives.item(number):
            self._replace(item.data(Qt.ItemDataRole.UserRole))

    def edit_segment(self, time_s: float | None = None) -> None:
        """The one at this time; or else a new one on the region, or the one at the cursor."""
        if not self.timeline:
            return
        segments, duration_s = self.timeline.segments, self.timeline.duration
        region, at_s = self.plots.region if time_s is None else None, time_s or self.player.position_s
        old = None if region else next((one for one in segments if one.start <= at_s < one.end), None)
        fresh = Segment(*(region or (at_s, min(at_s + 1, duration_s))), self.region.heard, 1.0)
        dialog = SegmentDialog(self, old or fresh, duration_s)
        dialog.settled.connect(lambda new: self._edit(segments=with_segment(segments, old, new)))

    def _refresh(self, changed: int | None) -> None:
        if self.record is None or changed not in (self.record.id, None):
            return
        self.record = record = next(self._library.records.each([self.record.id]), self.record)
        reachable = record.presence is Presence.HERE
        self._open(record.path if reachable and record.state is not State.FAILED else None)
        self.title.setText(record.name)
        self.title.setToolTip(tip(record.path))
        if (
            version := (record.id, record.captioned_at, record.model_caption, record.settings, record.edits)
        ) != self._version:
            self._version = version
            self._show_timeline(self._library.records.timeline(record))
        if not self.editor.hasFocus() or not (
            self.editor.toPlainText() or self.editor.document().isUndoAvailable()
        ):
            self._show_caption()
        self.review.show_record(record)
        self.editor.setPlaceholderText(
            "Listening…" if record.state is State.WAITING and reachable else "No caption"
        )
        self.revert_button.setVisible(bool(record.model) and record.caption != record.model_caption)
        self.copy_button.setEnabled(bool(record.caption))
        self._body.setVisible(reachable and record.state is not State.FAILED)
        notes = [
            f"{text[0].upper()}{text[1:]}." for text in (self.timeline.warnings if self.timeline else ())
        ]
        notes = [*notes, *[UNSURE] * record.uncertain] if reachable else [ABSENT[record.presence]]
        self.note.say(record.error or "\n".join(notes), "error" if record.error else "warning")

    def _open(self, path: str | None) -> None:
        if path != self._path or path is None:
            self._path = path
            self.plots.open(path)
            self.player.open(path)
            self.facts.setText("")

    def _show_caption(self) -> None:
        if not self._controller.unstored_edits or not self.editor.document().isUndoAvailable():
            self.editor.show_caption(self.record.caption if self.record else "")

    def _show_timeline(self, timeline: Timeline | None) -> None:
        self.timeline = timeline
        self.editor.attention = timeline.attention if timeline else ()
        self.plots.show_timeline(timeline)
        self.transcript.show_speech(timeline.speech if timeline else ())
        self.tag_bars.show_tags(timeline.tags if timeline else ())
        self.alternatives.clear()
        for number, other in enumerate(timeline.alternatives if timeline else (), start=1):
            QListWidgetItem(f"{number}   {other.caption}", self.alternatives).setData(
                Qt.ItemDataRole.UserRole, other.caption
            )
        if timeline:
            self.plots.set_duration(timeline.duration)

    def _show_facts(self, overview: Overview) -> None:
        channels = {1: "mono", 2: "stereo"}.get(overview.channels, f"{overview.channels} channels")
        self.facts.setText(f"{overview.rate_hz / 1000:g} kHz  ·  {channels}")
        self._show_position(self.player.position_s)
        if self.timeline:
            self.plots.set_duration(self.timeline.duration)

    def _show_position(self, time_s: float) -> None:
        length = clock(self.plots.duration_s, decimals=1) if self.plots.is_drawn else "…"
        self._time.setText(f"{clock(time_s, decimals=1)} / {length}")
        self.plots.follow(time_s)
        self.transcript.follow(time_s)

    def _caption_region(self, region: tuple[float, float] | None) -> None:
        self.region.show_region(region)
        self.player.keep_to(region)
        if self.record:
            self._controller.caption_region(self.record.id, region)

    def _drag_region(self) -> None:
        from act_core.audio.files.excerpt import save_excerpt

        if self.record and self.plots.region:
            try:
                drag_files(self, [str(save_excerpt(self.record.path, *self.plots.region))])
            except AudioError as error:
                self._controller.noticed.emit(str(error))

    def _edit(self, **changes: Any) -> None:
        if record := self.record:
            text = f"{record.name}: {next(iter(changes.values()))}"
            self._controller.edit(partial(self._library.edits.edit, [record.id], **changes), text)

    def _replace(self, caption: str) -> None:
        self.commit()
        self.editor.clearFocus()
        self._edit(caption=caption)

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.editor.toPlainText())
