"""The tree beside the table: favourites, collections, saved searches and UCS categories."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from PySide6.QtCore import QPoint, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QDragEnterEvent, QDragMoveEvent, QDropEvent, QKeyEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QTreeWidget, QTreeWidgetItem

from act_app.window.dragging import accept_as_copy
from act_app.window.sounds.controller import LibraryController
from act_app.window.sounds.table import SoundTable
from act_app.window.tasks import Task
from act_app.window.theme import Theme
from act_app.window.widgets import tip
from act_core import Library
from act_core.library.shelves import Shelf
from act_core.ontology import Category, find_category

RECOUNT_MS = 400
FAVOURITES = "favourite:yes"


class Branch(NamedTuple):
    label: str
    query: str | None = None  # None for a heading
    sound_count: int | None = None
    icon: str = ""
    subject: Shelf | Category | None = None
    children: tuple["Branch", ...] = ()

    @property
    def takes_sounds(self) -> bool:
        is_search = isinstance(self.subject, Shelf) and self.subject.saved_query is not None
        return self.query == FAVOURITES or (self.subject is not None and not is_search)


class _Item(QTreeWidgetItem):
    def __init__(self, parent: QTreeWidgetItem, branch: Branch) -> None:
        super().__init__(
            parent, [branch.label, "" if branch.sound_count is None else f"{branch.sound_count:,}"]
        )
        self.branch = branch


class Sidebar(QTreeWidget):
    """Choosing a branch puts its filter in the search box, where more words can follow it."""

    finished = Signal()  # the keyboard focus should move to the table
    sounds_dropped = Signal(object)  # Branch
    menu_requested = Signal(object, QPoint)  # the Shelf that was clicked, if any

    def __init__(self, controller: LibraryController, theme: Theme) -> None:
        super().__init__()
        self._controller = controller
        self._theme = theme
        self._branches: list[Branch] = []
        self.items: list[_Item] = []
        self.setAccessibleName("Browse")
        self.setColumnCount(2)
        self.setHeaderHidden(True)
        self.setIndentation(12)
        self.setMinimumWidth(110)
        self.setAcceptDrops(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        self.header().setSectionResizeMode(1, QHeaderView.ResizeMode.ResizeToContents)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._request_menu)
        self.currentItemChanged.connect(self._browse)
        self.itemClicked.connect(self._browse)
        self._task = Task(self)
        self._timer = QTimer(self, singleShot=True, interval=RECOUNT_MS)
        self._timer.timeout.connect(self.recount)
        controller.changed.connect(self._recount_soon)
        controller.listed.connect(self._recount_soon)
        controller.listed.connect(self._mark_current)
        theme.changed.connect(self._rebuild)

    def recount(self) -> None:
        if self._task.busy:
            self._timer.start()
        elif self.isVisible():
            self._task.start(lambda _: _branches_of(self._controller.library), then=self._show_branches)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.recount()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.finished.emit()
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if isinstance(event.source(), SoundTable):
            accept_as_copy(event)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        branch = self._branch_at(event.position().toPoint())
        if branch and branch.takes_sounds:
            accept_as_copy(event)
        else:
            event.ignore()

    def dropEvent(self, event: QDropEvent) -> None:
        branch = self._branch_at(event.position().toPoint())
        if branch and branch.takes_sounds:
            accept_as_copy(event)
            self.sounds_dropped.emit(branch)

    def _branch_at(self, place: QPoint) -> Branch | None:
        item = self.itemAt(place)
        return item.branch if isinstance(item, _Item) else None

    def _request_menu(self, place: QPoint) -> None:
        branch = self._branch_at(place)
        shelf = branch.subject if branch and isinstance(branch.subject, Shelf) else None
        self.menu_requested.emit(shelf, self.viewport().mapToGlobal(place))

    def _recount_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _browse(self, item: QTreeWidgetItem | None) -> None:
        if isinstance(item, _Item) and item.branch.query is not None:
            query = item.branch.query and f"{item.branch.query} "
            if query != self._controller.view.query or self._controller.view.like is not None:
                self._controller.show(from_top=True, query=query, like=None)

    def _show_branches(self, branches: list[Branch]) -> None:
        if branches != self._branches:
            self._branches = branches
            self._rebuild()

    def _rebuild(self) -> None:
        was_open = {item.branch.label: item.isExpanded() for item in self.items if item.branch.children}
        position = self.verticalScrollBar().value()
        self.blockSignals(True)
        self.clear()
        self.items = []
        self._add(self.invisibleRootItem(), self._branches, was_open)
        self.blockSignals(False)
        self._mark_current()
        self.doItemsLayout()
        self.verticalScrollBar().setValue(position)

    def _add(self, parent: QTreeWidgetItem, branches: Iterable[Branch], was_open: dict[str, bool]) -> None:
        colours = self._theme.colours
        for branch in branches:
            item = _Item(parent, branch)
            self.items.append(item)
            item.setForeground(1, QColor(colours.muted))
            item.setTextAlignment(1, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            item.setToolTip(0, tip(f"{branch.label}\n{branch.query}" if branch.query else ""))
            if branch.icon:
                item.setIcon(0, self._theme.icon(branch.icon, colours.muted))
            if branch.query is None:
                font = self.font()
                font.setBold(bool(branch.children))
                item.setFont(0, font)
                item.setForeground(0, QColor(colours.muted))
                item.setFlags(Qt.ItemFlag.ItemIsEnabled)
                item.setFirstColumnSpanned(True)
            self._add(item, branch.children, was_open)
            item.setExpanded(was_open.get(branch.label, branch.query is None))

    def _mark_current(self) -> None:
        """The branch with the longest filter that the search begins with."""
        query = f"{self._controller.view.query} ".casefold()
        current = self.currentItem()
        fitting = [
            item
            for item in self.items
            if item.branch.query == "" or query.startswith(f"{item.branch.query} ".casefold())
        ]
        if fitting:
            self.blockSignals(True)
            self.setCurrentItem(
                max(fitting, key=lambda item: (len(item.branch.query or ""), item is current))
            )
            self.blockSignals(False)


def _branches_of(library: Library) -> list[Branch]:
    shelves = library.shelves
    sizes = shelves.sizes()
    counts = library.categories.counts()
    collections = [
        Branch(one.name, one.query, sizes.get(one.id, 0), subject=one) for one in shelves.collections()
    ]
    searches = [Branch(one.name, one.query, subject=one) for one in shelves.searches()]
    headings = [
        Branch("Collections", children=tuple(collections)),
        Branch("Saved searches", children=tuple(searches)),
        Branch("Categories", children=tuple(_category_branches(counts))),
    ]
    return [
        Branch("All sounds", "", library.finder.count(), "waveform"),
        Branch("Favourites", FAVOURITES, shelves.count_favourites(), "star-outline"),
        Branch("Guesses", "guessed:yes", library.categories.count_guesses(), "help-circle-outline"),
        *(heading for heading in headings if heading.children),
    ]


def _category_branches(counts: dict[str, int]) -> Iterable[Branch]:
    groups = defaultdict(list)
    for cat_id, count in counts.items():
        if one := find_category(cat_id):
            groups[one.category].append(
                Branch(one.sub_category.title(), _filter_for(one), count, subject=one)
            )
    for group, kinds in sorted(groups.items()):
        query = f'category:"{group}"' if " " in group else f"category:{group}"
        total = sum(kind.sound_count or 0 for kind in kinds)
        yield Branch(group.title(), query, total, children=tuple(sorted(kinds, key=lambda kind: kind.label)))


def _filter_for(category: Category) -> str:
    """RAIN and WIND are also the names of whole Categories."""
    return f"category:{'=' * (category.cat_id == category.category)}{category.cat_id}"
