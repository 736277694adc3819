"""The inspector: the selected sound's caption, plots, alternatives and tags."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QApplication, QFrame, QListWidget, QListWidgetItem, QSizePolicy

from act_app.window.dragging import drag_files
from act_app.window.fitting import Scrolled
from act_app.window.inspector.attribute_line import AttributeLine
from act_app.window.inspector.caption_editor import CaptionEditor
from act_app.window.inspector.index_list import IndexList
from act_app.window.inspector.navigator import Navigator
from act_app.window.inspector.player import Player
from act_app.window.inspector.record_facts import RecordFacts
from act_app.window.inspector.region_strip import RegionStrip
from act_app.window.inspector.review_row import ReviewRow
from act_app.window.inspector.segment_dialog import SegmentDialog
from act_app.window.inspector.technical_notes import TechnicalNotes
from act_app.window.inspector.track_chooser import TrackChooser
from act_app.window.inspector.transcript import Transcript, WholeLines
from act_app.window.inspector.transport import Transport
from act_app.window.sounds.controller import LibraryController
from act_app.window.tag_bars import TagBars
from act_app.window.theme import Theme
from act_app.window.transcript.editor import TranscriptEditor
from act_app.window.widgets import Label, ShortenedLabel, button, column, frame, row, tip
from act_app.wording import author_of, authorship_of
from act_core.audio.files.overview import Overview
from act_core.errors import AudioError
from act_core.formats.description import overview_of
from act_core.formats.times import clock
from act_core.library.authors import line_authors, part_authors, segment_authors
from act_core.library.edits import with_segment
from act_core.library.journal import EditSession
from act_core.library.record import Presence, Record, State
from act_core.timeline import Segment, Timeline

NO_TRANSCRIPT = "This sound has no transcript. Choose a model for spoken words in Settings."
UNSURE = "The model is unsure of this sound, so the caption may be wrong or vague."
AUDIO_CHANGED = "The audio in this file changed on {date}. Check the caption and the tags, and accept them."
ABSENT = {
    Presence.OFFLINE: "This file's drive or folder is not available. Its caption and edits are kept.",
    Presence.MISSING: "The file was not found. If it was moved, drop its new folder here to keep its edits.",
}


class Inspector(QFrame):
    accepted = Signal()
    editing_finished = Signal()  # the keyboard focus should go back to the table

    def __init__(self, controller: LibraryController, theme: Theme) -> None:
        super().__init__()
        self._controller = controller
        self._theme = theme
        self._library = controller.library
        self.record: Record | None = None
        self._path: str | None = None
        self._track: int | None = None  # None: the default one
        self._version: object = None  # of what is drawn
        self.timeline: Timeline | None = None
        self.title = ShortenedLabel(role="title")
        self.unsure = Label(
            "Unsure", "warning"
        )  # beside the name, where it moves nothing as it comes and goes
        self.unsure.setToolTip(UNSURE)
        self.author = Label(role="muted")
        self.authorship = ""  # who wrote each kind of text, and who reviewed it
        self.facts = RecordFacts(theme)
        self.audio_format = Label(role="muted")
        self.track_chooser = TrackChooser()
        self.note = Label(wrap=True)
        self.editor = CaptionEditor(theme)
        self.plots = Navigator(theme)
        self.player = Player(self)
        self.region = RegionStrip(theme, self.plots, self.edit_segment)
        self.transport = Transport(self.player, theme)
        self.tag_bars = TagBars(theme, rows=4)
        self.review = ReviewRow(theme, self.accepted.emit)
        self.attributes = AttributeLine()
        self.technical_notes = TechnicalNotes()
        self.description = Label(role="muted", wrap=True)
        self.index = IndexList(theme)
        self.transcript = Transcript(theme)
        self.alternatives = QListWidget()
        self.copy_button = button(theme, "Copy caption", "content-copy", self._copy, "flat")
        self.revert_button = button(
            theme, "Revert to the model's caption", "restore", lambda: self._replace_caption(""), "flat"
        )
        self._lay_out()

        controller.changed.connect(self._refresh)
        controller.region_captioned.connect(self.region.show_result)
        self.editor.setReadOnly(not controller.editor.is_enabled)
        self.editor.committed.connect(self._store_caption)
        self.review.tags.committed.connect(self._store_tags)
        self.plots.retimed.connect(self._store_segments)
        self.plots.segment_opened.connect(self.edit_segment)
        self.region.dragged_out.connect(self._drag_region)
        self.editor.return_pressed.connect(self.editing_finished)
        self.review.tags.return_pressed.connect(self.editing_finished)
        for field in (self.editor, self.review.tags):
            field.editing_started.connect(partial(self._details.keep_in_sight, field))
        self.editor.word_changed.connect(self.plots.show_attention)
        self.alternatives.itemActivated.connect(
            lambda item: self.choose_alternative(self.alternatives.row(item))
        )
        self.plots.drawn.connect(self._show_audio_format)
        self.track_chooser.chosen.connect(self._choose_track)
        self.plots.seek_requested.connect(self.player.seek)
        self.transcript.seek_requested.connect(self.player.seek)
        self.index.seek_requested.connect(self.player.seek)
        self.index.parts_edited.connect(self._store_parts)
        self.index.segments_edited.connect(self._store_segments)
        self.index.refused.connect(controller.noticed)
        self.technical_notes.seek_requested.connect(self.player.seek)
        self.transcript.editing_requested.connect(self.edit_transcript)
        self.transcript.matched.connect(self._reveal_match)
        controller.listed.connect(lambda: self.transcript.show_matches(controller.listing.hits.matches))
        self.plots.region_changed.connect(self._caption_region)
        self.player.moved.connect(self._show_position)
        self.player.changed.connect(lambda: self.plots.show_solo(self.player.controls.solo))
        self.plots.solo_toggled.connect(self.player.toggle_solo)
        self.plots.take_chosen.connect(self._play_take)
        self.plots.take_pulled.connect(self._drag_region)
        self.player.task.failed.connect(controller.noticed)

    def _lay_out(self) -> None:
        plots = self.plots
        for label in (self.note, self.description):
            label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
            label.setIndent(5)
        self.alternatives.setAccessibleName("Other captions")
        self.alternatives.setWordWrap(True)
        self.alternatives.setItemDelegate(WholeLines(self.alternatives))
        self.alternatives.setToolTip("Double-click a caption to use it, or press 1 to 4")
        self.alternatives.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.alternatives.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.tag_bars.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Minimum)
        findings = row(spacing=16)
        findings.setContentsMargins(5, 0, 0, 2)
        for heading, widget in (
            ("Other captions", self.alternatives),
            ("What the model heard", self.tag_bars),
        ):
            findings.addLayout(column(Label(heading, "heading"), widget, grow=widget, spacing=4), 1)
        lists = (self.index, self.technical_notes, self.transcript)
        self._body = frame(column(plots, *lists, findings, grow=plots, spacing=4))
        caption = row(self.editor, self.revert_button, self.copy_button, grow=self.editor, spacing=2)
        top = row(
            self.title,
            self.unsure,
            self.author,
            self.track_chooser,
            self.audio_format,
            grow=self.title,
            spacing=12,
        )
        top.setContentsMargins(5, 0, 5, 0)
        layout = column(
            top,
            caption,
            self.review,
            self.attributes,
            self.description,
            self.note,
            self.facts,
            self._body,
            grow=self._body,
            spacing=6,
        )
        layout.setContentsMargins(12, 10, 10, 0)
        layout.addStretch(0)  # holds the rest at the top when there is nothing to draw
        # On a low screen the rest scrolls, and the controls stay in reach.
        self._footer = frame(column(self.region, self.transport, spacing=4))
        self._footer.setContentsMargins(10, 0, 10, 6)
        self._details = Scrolled(layout)
        self._content = frame(column(self._details, self._footer, grow=self._details, spacing=4))
        self.no_match = Label("", "muted", wrap=True)
        self.no_match.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.no_match.hide()
        self.setLayout(column(self._content, self.no_match))
        self.setProperty("role", "card")

    def inspect(self, sound: int | None, *, audition: bool = False) -> None:
        """Show the sound with this id, or nothing. `audition` also plays it, before anything is drawn."""
        shown = self.record.id if self.record else None
        if sound != shown:
            self.stop_editing()
            self.record = None if sound is None else self._library.records[sound]
            self._path = None
            self._details.scroll_to_top()
            if self.record:
                self.player.open(_playable_path(self.record), self.record.track)
                self.player.duration_s = self.record.duration
                self._seek_to_match(self.record)
                if audition:
                    self.player.audition()
            self._refresh(sound)
            self._reveal_match()
            if self.record and self.record.state is State.WAITING:
                self._controller.prioritise(self.record.id)
        elif self.record and not self.player.task.busy:
            self._seek_to_match(self.record)
        self._content.setVisible(self.record is not None)
        self.no_match.setVisible(self.record is None)
        if self.record is None:
            self.no_match.setText(self._controller.listing.why_empty)
            self._open(None)

    def _seek_to_match(self, record: Record) -> None:
        if (match_s := self._controller.listing.hits.moment(record)) is not None:
            self.player.seek(match_s)

    def _reveal_match(self) -> None:
        """Beneath a long recording's plots and index, a match would be out of sight."""
        if self.transcript.matches:
            self._details.keep_in_sight(self.transcript)

    @property
    def is_being_typed_in(self) -> bool:
        return self.editor.is_being_typed_in or self.review.tags.is_being_typed_in

    def commit(self) -> None:
        """Save any edit that is still being typed."""
        for transcript in self.findChildren(TranscriptEditor):
            transcript.save()
        self.index.commit()
        self.editor.commit()
        self.review.tags.commit()

    def stop_editing(self) -> None:
        self.commit()
        self.editor.clearFocus()
        self.review.tags.clearFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        self.player.release_speaker()  # while it is open, the Live page cannot look for new microphones

    def choose_alternative(self, index: int) -> None:
        if item := self.alternatives.item(index):
            self._replace_caption(item.data(Qt.ItemDataRole.UserRole))

    def step_to_take(self, direction: int) -> None:
        self.plots.step_to_take(self.player.position_s, direction)

    def edit_segment(self, time_s: float | None = None) -> None:
        """Edit the segment at `time_s`, by default the cursor. With a region or no segment, add one."""
        if not self.timeline:
            return
        segments = self.timeline.segments
        duration_s = self.timeline.duration
        if time_s is None and self.plots.region:
            old = None
            start_s, end_s = self.plots.region
        else:
            start_s = self.player.position_s if time_s is None else time_s
            end_s = min(start_s + 1, duration_s)
            old = next((segment for segment in segments if segment.start <= start_s < segment.end), None)
        dialog = SegmentDialog(
            self, old or Segment(start_s, end_s, self.region.model_caption, 1.0), duration_s
        )
        dialog.edited.connect(lambda new: self._store_segments(with_segment(segments, old, new)))

    def edit_transcript(self) -> TranscriptEditor | None:
        self.stop_editing()
        editor = self._controller.editor
        from_model = self._library.records.stages.timeline(self.record.id) if self.record else None
        if not (self.record and from_model and self.timeline and self.timeline.speech):
            self._controller.noticed.emit(NO_TRANSCRIPT)
            return None
        self.plots.clear_region()  # or playback would stay inside it
        dialog = TranscriptEditor(self, self.record, from_model, editor, self.player, self._theme)
        self._controller.noticed.connect(dialog.show_notice)
        dialog.find_bar.box.setText(next((match.text for match in self.transcript.matches), ""))
        return dialog

    def _refresh(self, changed: int | None) -> None:
        if self.record is None or changed not in (self.record.id, None):
            return
        record = next(self._controller.editor.records([self.record.id]), self.record)
        if record.audio_changed_at != self.record.audio_changed_at:
            self._open(None)  # so that the new audio is drawn
        self.record = record
        reachable = record.presence is Presence.HERE
        self._open(_playable_path(record), record.track)
        self.player.duration_s = record.duration
        self.title.setText(record.name)
        self.title.setToolTip(tip(record.path))
        version = (record.id, record.captioned_at, record.model_caption, record.settings, record.edits)
        if version != self._version:
            self._version = version
            from_model = self._library.records.stages.timeline(record.id)
            self._show_timeline(record.corrected(from_model) if from_model else None)
            self._show_authors(record, from_model)
            if from_model and not reachable:
                self.plots.show_without_audio(from_model.duration)
            self.tag_bars.show_tags(from_model.tags if from_model else ())
        self.editor.show_text(record.caption)
        self.review.show_record(record, can_edit=self._controller.editor.is_enabled)
        self.editor.setPlaceholderText(
            "Captioning…" if record.state is State.WAITING and reachable else "No caption"
        )
        self.revert_button.setVisible(bool(record.model) and record.caption != record.model_caption)
        self.copy_button.setEnabled(bool(record.caption))
        is_playable = reachable and record.state is not State.FAILED
        self._body.setVisible(is_playable or (not reachable and self.timeline is not None))
        self._footer.setVisible(is_playable)
        self.facts.show_record(record, self._library.records.other_paths(record.id))
        self._show_note(record)

    def _show_authors(self, record: Record, from_model: Timeline | None) -> None:
        segments, speech = (self.timeline.segments, self.timeline.speech) if self.timeline else ((), ())
        segments_by, speech_by = segment_authors(record, from_model), line_authors(record, speech)
        parts_by = part_authors(record, from_model)
        self.index.show_timeline(self.timeline, parts_by, segments_by)
        self.authorship = authorship_of(record, parts_by, segments_by, speech_by)
        self.author.setText(author_of(record))
        self.author.setToolTip(tip(self.authorship))
        self.plots.mark_written(
            {one.caption for one, by in zip(segments, segments_by, strict=False) if not by.model}
        )
        self.transcript.mark_written([row for row, by in enumerate(speech_by) if not by.model])

    def _show_note(self, record: Record) -> None:
        self.unsure.setVisible(record.uncertain)
        if record.error:
            self.note.say(record.error, "error")
        elif record.presence is not Presence.HERE:
            self.note.say(ABSENT[record.presence], "warning")
        else:
            warnings = self.timeline.warnings if self.timeline else ()
            notes = [f"{text[0].upper()}{text[1:]}." for text in warnings]
            if record.has_unreviewed_change:
                notes.append(AUDIO_CHANGED.format(date=record.audio_changed_at[:10]))
            self.note.say("\n".join(notes), "warning")

    def _choose_track(self, track: int) -> None:
        if self.record:
            self._controller.choose_track(self.record.id, track)

    def _open(self, path: str | None, track: int | None = None) -> None:
        if path != self._path or path is None:
            self.track_chooser.hide()
        if path != self._path or path is None or track != self._track:
            self._path = path
            self._track = track
            self.plots.open(path, track)
            self.player.open(path, track)
            self.audio_format.setText("")

    def _show_timeline(self, timeline: Timeline | None) -> None:
        self.timeline = timeline
        self.editor.attention = timeline.attention if timeline else ()
        self.attributes.show_attributes(timeline.attributes if timeline else {})
        self.description.say(overview_of(timeline) if timeline else "")
        self.plots.show_timeline(timeline)
        self.transcript.show_speech(timeline.speech if timeline else ())
        self.transcript.follow(self.player.position_s)
        self.technical_notes.show_notes(timeline.technical_notes if timeline else ())
        self.alternatives.clear()
        for number, other in enumerate(timeline.alternatives if timeline else (), start=1):
            item = QListWidgetItem(f"{number}   {other.caption}", self.alternatives)
            item.setData(Qt.ItemDataRole.UserRole, other.caption)
        if timeline:
            self.plots.set_duration(timeline.duration)

    def _show_audio_format(self, overview: Overview) -> None:
        self.track_chooser.show_tracks(overview.tracks, overview.track)
        self.player.set_track(overview.track, overview.channels)
        channels = {1: "mono", 2: "stereo"}.get(overview.channels, f"{overview.channels} channels")
        self.audio_format.setText(f"{overview.rate_hz / 1000:g} kHz  ·  {channels}")
        self._show_position(self.player.position_s)
        if self.timeline:
            self.plots.set_duration(self.timeline.duration)

    def _show_position(self, time_s: float) -> None:
        length = clock(self.plots.duration_s, decimals=1) if self.plots.is_drawn else "…"
        self.transport.time.setText(f"{clock(time_s, decimals=1)} / {length}")
        self.plots.follow(time_s)
        self.transcript.follow(time_s)
        self.index.cursor_s = time_s

    def _caption_region(self, region: tuple[float, float] | None) -> None:
        self.player.set_region(region)
        if self.record:
            self._controller.caption_region(self.record.id, region)

    def _play_take(self) -> None:
        assert self.plots.region
        self.player.seek(self.plots.region.start_s)
        self.player.audition()

    def _drag_region(self) -> None:
        from act_core.metadata.excerpt import save_excerpt

        if self.record and self.plots.region:
            try:
                drag_files(self, [str(save_excerpt(self.record.path, *self.plots.region, self._track))])
            except AudioError as error:
                self._controller.noticed.emit(str(error))

    def _store_caption(self, caption: str) -> None:
        self._edit(caption, self.editor.autosave.session, caption=caption)

    def _store_tags(self, tags: list[str]) -> None:
        self._edit("; ".join(tags), self.review.tags.autosave.session, tags=tags)

    def _store_segments(self, segments: Sequence[Segment]) -> None:
        self._edit(
            "; ".join(segment.caption for segment in segments),
            segments=segments,
            offered=self.region.model_caption,
        )

    def _store_parts(self, parts: Sequence[Segment]) -> None:
        self._edit("; ".join(part.caption for part in parts), parts=parts)

    def _edit(self, text: str, session: EditSession | None = None, **changes: Any) -> None:
        if record := self.record:
            revision = self._library.edits.revision(**changes)
            self._controller.editor.edit(
                [record.id], revision, text=f"{record.name}: {text}", session=session
            )

    def _replace_caption(self, caption: str) -> None:
        self.stop_editing()
        self._edit(caption, caption=caption)

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.editor.toPlainText())


def _playable_path(record: Record) -> str | None:
    return record.path if record.presence is Presence.HERE and record.state is not State.FAILED else None
