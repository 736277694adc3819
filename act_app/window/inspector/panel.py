"""The inspector: the chosen sound's caption, pictures, alternatives and tags."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFrame, QListWidget, QSizePolicy

from act_app.sounds import Sound, State
from act_app.window.inspector.caption_editor import CaptionEditor
from act_app.window.inspector.navigator import Navigator
from act_app.window.inspector.player import Player
from act_app.window.inspector.region_strip import RegionStrip
from act_app.window.parts import STRETCH, Label, ShortenedLabel, button, column, frame, row, tip
from act_app.window.session import Session
from act_app.window.tag_bars import TagBars
from act_app.window.theme import Theme
from act_core.audio.overview import Overview
from act_core.exports import clock
from act_core.timeline import Timeline

UNSURE = "The model is unsure of this sound, so the caption is a guess or a general word."


class Inspector(QFrame):
    def __init__(self, session: Session, theme: Theme) -> None:
        super().__init__()
        self._session, self._theme = session, theme
        self.sound: Sound | None = None
        self._shown: Timeline | None = None
        self.title, self.facts, self.note = (
            ShortenedLabel(role="title"),
            Label(role="muted"),
            Label(wrap=True),
        )
        self.editor, self.plots, self.player = CaptionEditor(theme), Navigator(theme), Player(self)
        self.region, self.tag_bars = RegionStrip(theme, self.plots.clear_region), TagBars(theme, rows=5)
        self.alternatives, self._time = QListWidget(), Label(role="muted")
        self.copy_button = button(theme, "Copy the caption", "content-copy", self._copy, "flat")
        self.revert_button = button(
            theme, "Go back to the model's caption", "restore", lambda: self._replace(""), "flat"
        )
        self.play_button = button(theme, "Play or pause", "play", self.player.toggle, "flat")
        self._lay_out()

        session.changed.connect(self._refresh)
        session.region_captioned.connect(self.region.show_result)
        self.editor.committed.connect(self._edit)
        self.editor.finished.connect(self._show_caption)
        self.editor.pointed.connect(self.plots.tracks.draw_attention)
        self.alternatives.itemActivated.connect(lambda item: self._replace(item.text()))
        self.plots.drawn.connect(self._show_facts)
        self.plots.sought.connect(self.player.seek)
        self.plots.region_changed.connect(self._caption_region)
        self.player.moved.connect(self._show_position)
        self.player.task.busy_changed.connect(
            lambda on: theme.decorate(self.play_button, "pause" if on else "play")
        )
        self.player.task.failed.connect(session.noticed)

    def _lay_out(self) -> None:
        theme, plots = self._theme, self.plots
        self.note.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.note.setIndent(5)
        self.alternatives.setAccessibleName("Other captions")
        self.alternatives.setWordWrap(True)
        self.alternatives.setToolTip("Double-click a caption to use it")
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
        for heading, widget in (("Other captions", self.alternatives), ("Tags", self.tag_bars)):
            findings.addLayout(column(Label(heading, "heading"), widget, grow=widget, spacing=4), 1)
        self._body = frame(column(transport, plots, self.region, findings, grow=plots, spacing=6))
        caption = row(self.editor, self.revert_button, self.copy_button, grow=self.editor, spacing=2)
        top = row(self.title, self.facts, grow=self.title)
        top.setContentsMargins(5, 0, 5, 0)
        layout = column(top, caption, self.note, self._body, grow=self._body, spacing=6, margin=14)
        layout.addStretch(0)  # holds the rest at the top when there is nothing to draw
        self.setLayout(layout)
        self.setProperty("role", "card")

    def inspect(self, sound: Sound | None) -> None:
        if sound is self.sound:
            return
        self.editor.commit()
        self.editor.clearFocus()
        self.plots.open(sound.path if sound else None)
        self.player.open(sound.path if sound else None)
        self.sound = sound
        self.facts.setText("")
        if sound:
            self.title.setText(sound.name)
            self.title.setToolTip(tip(sound.path))
            self._session.hurry(sound)
            self._refresh(sound)

    def _refresh(self, changed: Sound | None) -> None:
        sound = self.sound
        if sound is None or changed not in (sound, None):
            return
        timeline = sound.timeline
        if not self.editor.hasFocus() or (timeline is not self._shown and not self.editor.toPlainText()):
            self._show_caption()
        self.editor.setPlaceholderText("Listening…" if sound.pending else "No caption")
        self.revert_button.setVisible(bool(sound.edit and timeline))
        self.copy_button.setEnabled(bool(sound.caption))
        self._body.setVisible(sound.state is not State.FAILED)
        notes = [f"{warning[0].upper()}{warning[1:]}." for warning in (timeline.warnings if timeline else ())]
        notes += [UNSURE] if timeline and timeline.uncertain and not sound.edit else []
        self.note.say(sound.error or "\n".join(notes), "error" if sound.error else "warning")
        if timeline is not self._shown:
            self._show_timeline(sound, timeline)

    def _show_caption(self) -> None:
        self.editor.show_caption(self.sound.caption if self.sound else "")

    def _show_timeline(self, sound: Sound, timeline: Timeline | None) -> None:
        self._shown = timeline
        self.editor.attention = timeline.attention if timeline else ()
        self.plots.tracks.draw_timeline(timeline)
        self.tag_bars.show_tags(timeline.tags if timeline else ())
        self.alternatives.clear()
        if timeline:
            self.alternatives.addItems([alternative.caption for alternative in timeline.alternatives])
            self.plots.set_duration(timeline.duration)

    def _show_facts(self, overview: Overview) -> None:
        channels = {1: "mono", 2: "stereo"}.get(overview.channels, f"{overview.channels} channels")
        self.facts.setText(f"{overview.rate_hz / 1000:g} kHz  ·  {channels}")
        self._show_position(self.player.position_s)
        if self._shown:
            self.plots.set_duration(self._shown.duration)

    def _show_position(self, time_s: float) -> None:
        length = clock(self.plots.duration_s, decimals=1) if self.plots.tracks.whole else "…"
        self._time.setText(f"{clock(time_s, decimals=1)} / {length}")
        self.plots.follow(time_s)

    def _caption_region(self, region: tuple[float, float] | None) -> None:
        self.region.show_region(region)
        self.player.keep_to(region)
        if self.sound:
            self._session.caption_region(self.sound, region)

    def _edit(self, caption: str) -> None:
        if self.sound:
            self._session.edit(self.sound, caption)

    def _replace(self, caption: str) -> None:
        """Through the editor, so that Undo brings back what was there."""
        self.editor.selectAll()
        self.editor.insertPlainText(caption or (self._shown.caption if self._shown else ""))
        self.editor.commit()

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.editor.toPlainText())
