"""The search box, with the preset filters, search by sound, and the offer of search by meaning."""

from enum import Enum
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QDragEnterEvent, QDragLeaveEvent, QDragMoveEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QComboBox, QFrame, QLayout, QLineEdit, QWidget

from act_app.window.dragging import accept_as_copy, dropped_paths
from act_app.window.sounds.controller import LibraryController
from act_app.window.sounds.examples import ExampleSearch
from act_app.window.tasks import Task
from act_app.window.theme import Theme
from act_app.window.widgets import Label, ShortenedLabel, button, column, frame, row, tip
from act_app.wording import MAKE_THE_SOUND, not_compared
from act_core.audio.files.discovery import is_recording
from act_core.library.batch import BatchProgress
from act_core.meaning.models import has_search_model
from act_core.model_store.catalogue import CLAP, MINILM, SEARCH_MODELS
from act_core.options import RELEVANCE

PLACEHOLDER = "Describe a sound, or drop one here"
HELP = """Plain words are ranked. These are exact:
dog OR cat, "a man speaks", NOT music
tag:  caption:  name:  speech:  path:  model:
duration:<5  duration:1:00..2:00  confidence:<50%
reviewed:no  edited:yes  uncertain:yes  changed:yes  state:failed"""


class Filter(Enum):
    """A preset search. Its query ends in a space, so that the user can type more after it."""

    ALL = ("All", "", RELEVANCE)
    TO_REVIEW = ("To review", "reviewed:no state:done ", "certainty")
    EDITED = ("Edited", "edited:yes ", RELEVANCE)
    FAILED = ("Failed", "state:failed ", RELEVANCE)
    OFFLINE = ("Offline", "(state:offline OR state:missing) ", RELEVANCE)

    def __init__(self, label: str, query: str, order: str) -> None:
        self.label = label
        self.query = query
        self.order = order


class SearchBar(QWidget):
    """A file that is dropped on it is searched by, and is not added."""

    finished = Signal()  # the keyboard focus should move to the table
    download_requested = Signal(str)  # a model's name

    def __init__(self, controller: LibraryController, theme: Theme) -> None:
        super().__init__()
        self._controller = controller
        self._is_prepared = False
        self._is_file_over = False
        self._clap = Task(self)
        self._clap.failed.connect(controller.noticed)
        self.examples = ExampleSearch(controller, self)
        self.box = QLineEdit(placeholderText=PLACEHOLDER, clearButtonEnabled=True)
        self.box.setAccessibleName("Search")
        self.box.setToolTip(tip(HELP))
        self.box.setAcceptDrops(False)
        self.box.installEventFilter(self)
        self.microphone_button = button(
            theme, "Search by making a sound", "microphone-outline", self.examples.toggle_microphone, "flat"
        )
        self.microphone_button.setCheckable(True)
        self.filters = QComboBox()
        self.filters.setAccessibleName("Filter")
        self.filters.addItems([preset.label for preset in Filter])
        self.similar_to = ShortenedLabel()
        stop = button(theme, "Show all sounds", "close", self._stop_comparing, "flat")
        self.not_compared = Label(role="muted", wrap=True)
        self.renew_button = button(theme, "Caption again", "", controller.renew_embeddings)
        self.renew_button.setToolTip("Caption every sound that another model captioned, with the one in use")
        self._strip = _strip(
            row(self.similar_to, stop, grow=self.similar_to),
            row(self.not_compared, self.renew_button, grow=self.not_compared),
        )
        offer = ShortenedLabel("Search by meaning too, such as “scary”.", "muted")
        self.download_button = button(
            theme, f"Download ({SEARCH_MODELS[MINILM]} MB)", "", lambda: self.download_requested.emit(MINILM)
        )
        self.problem = Label(role="muted", wrap=True)
        self._offer = _strip(row(offer, self.download_button, grow=offer))
        top = row(self.box, self.microphone_button, self.filters, grow=self.box, spacing=4)
        self.setLayout(column(top, self._strip, self._offer, self.problem, margin=6))
        self.setAcceptDrops(True)
        self.box.textEdited.connect(self._search)
        self.filters.activated.connect(lambda index: self.set_filter(list(Filter)[index]))
        self.examples.changed.connect(self._show_strips)
        controller.listed.connect(self._refresh)
        controller.worker.batch_progressed.connect(self._listen_with_clap)
        self._refresh()

    def focus_box(self) -> None:
        self.box.setFocus()
        self.box.selectAll()

    def set_filter(self, preset: Filter) -> None:
        self._controller.show(
            from_top=True, query=preset.query, order=preset.order, descending=False, like=None
        )
        self.finished.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Down):
            self.finished.emit()
        else:
            super().keyPressEvent(event)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.FocusIn and not self._is_prepared:
            self._is_prepared = True
            self._controller.listing.task.start(lambda _: self._controller.library.finder.prepare())
        return False

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        paths = dropped_paths(event)
        if len(paths) == 1 and is_recording(Path(paths[0])):  # anything else is for the window to add
            accept_as_copy(event)
            self._show_file_over(True)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        accept_as_copy(event)

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self._show_file_over(False)

    def dropEvent(self, event: QDropEvent) -> None:
        accept_as_copy(event)
        self._show_file_over(False)
        self.examples.by_file(dropped_paths(event)[0])

    def _search(self, query: str) -> None:
        self.examples.task.cancel()
        self._controller.show(query=query, like=None)

    def _stop_comparing(self) -> None:
        self.examples.task.cancel()
        self._controller.show(like=None)

    def _listen_with_clap(self, batch: BatchProgress | None) -> None:
        """CLAP hears new sounds between batches."""
        if batch:
            self._clap.cancel()
        elif not self._clap.busy and has_search_model(CLAP):
            finder = self._controller.library.finder
            self._clap.start(
                lambda run: finder.listen_with_clap(lambda *_: run.check()),
                then=lambda _: self._controller.filer.schedule(),
            )

    def _show_file_over(self, is_over: bool) -> None:
        self._is_file_over = is_over
        self._show_strips()

    def _refresh(self) -> None:
        view = self._controller.view
        if view.query != self.box.text():
            self.box.setText(view.query)
        matching = [index for index, preset in enumerate(Filter) if view.query.startswith(preset.query)]
        self.filters.setCurrentIndex(matching[-1])  # the first, ALL, matches every query
        self._show_strips()

    def _show_strips(self) -> None:
        like = self._controller.view.like
        listing = self._controller.listing
        status = "Drop it to find sounds like it" if self._is_file_over else self.examples.status
        self.microphone_button.setChecked(status == MAKE_THE_SOUND)
        self._strip.setVisible(bool(like or status))
        self.similar_to.setText(status or (f"Similar to {like.name}" if like else ""))
        self.not_compared.say(not_compared(listing.not_compared) if listing.not_compared else "")
        self.renew_button.setVisible(listing.not_compared > 0)
        self.problem.say(listing.hits.problem)
        self._offer.setVisible(bool(listing.hits.sentence) and not has_search_model(MINILM))


def _strip(*rows: QLayout) -> QFrame:
    layout = column(*rows, spacing=0)
    layout.setContentsMargins(10, 2, 2, 2)
    return frame(layout, "strip")
