"""The commands that file sounds: categories, favourites, collections and saved searches."""

from collections.abc import Callable
from functools import partial
from itertools import islice

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QComboBox, QLineEdit, QMenu

from act_app.window.library.category_picker import CategoryPicker
from act_app.window.library.dialog import Dialog
from act_app.window.sounds.controller import LibraryController
from act_app.window.sounds.editor import EDITING_IS_OFF
from act_app.window.sounds.page import SoundsPage
from act_app.window.sounds.sidebar import Branch
from act_app.window.theme import Theme
from act_app.window.widgets import Label
from act_core.library.categories.suggestion import pooled
from act_core.library.edits import collecting
from act_core.library.shelves import MAX_NAME_CHARACTERS, Shelf
from act_core.ontology import Category
from act_core.text import count_of

MAX_CONSULTED = 500  # of the selected sounds, on the window's thread


class FilingActions:
    def __init__(self, page: SoundsPage, controller: LibraryController, theme: Theme) -> None:
        self._page = page
        self._controller = controller
        self._theme = theme
        self._shelves = controller.library.shelves
        self._edits = controller.library.edits
        self._last_collection = ""
        row = page.inspector.review.category
        row.suggestion_chosen.connect(lambda index: self.use_suggestion(index))
        row.picker_requested.connect(lambda: self.ask_for_category())
        page.sidebar.sounds_dropped.connect(lambda branch: self._put_under(branch))
        page.sidebar.menu_requested.connect(lambda shelf, place: self._show_menu(shelf, place))

    def ask_for_category(self) -> None:
        if sounds := self._selected():
            records = self._controller.editor.records(sounds[:MAX_CONSULTED])
            suggestions = pooled(record.suggestion for record in records)
            choose = partial(self._file, sounds)
            CategoryPicker(self._page, self._theme, self._describe(sounds), suggestions, choose)

    def use_suggestion(self, index: int) -> None:
        """File the selected sounds under one of the categories that the inspector shows."""
        record = self._page.inspector.record
        if record and index < len(record.suggestion.categories):
            self._file(self._selected(), record.suggestion.categories[index])

    def clear_category(self) -> None:
        self._controller.editor.edit(self._selected(), self._edits.revision(category=""))

    def toggle_favourite(self) -> None:
        """If only some are favourites, all become so."""
        sounds = self._selected()
        records = islice(self._controller.editor.records(sounds), MAX_CONSULTED)
        are_all = all(record.edits.favourite for record in records)
        self._controller.editor.edit(sounds, self._edits.revision(favourite=not are_all))

    def ask_for_collection(self) -> None:
        if not (sounds := self._selected()):
            return
        dialog = Dialog(self._page, f"Add {self._describe(sounds)} to a collection", "Add")
        names = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        names.addItems([shelf.name for shelf in self._shelves.collections()])
        names.setEditText(self._last_collection)
        dialog.form.addRow("&Collection", names)
        box = names.lineEdit()
        assert box
        note = "Choose a collection, or type a name for a new one."
        self._ask_for_name(dialog, box, self._shelves.collection, partial(self._collect, sounds), note)

    def remove_from_collection(self) -> None:
        """From the one that is listed."""
        query = self._controller.view.query.casefold()
        listed = [shelf for shelf in self._shelves.collections() if shelf.query.casefold() in query]
        if not listed:
            self._controller.noticed.emit("Choose a collection in the sidebar first.")
            return
        self._controller.editor.edit(self._selected(), collecting(listed[0].id, is_member=False))
        self._controller.listing.current = None  # or it would stay listed until the user moves on
        self._controller.jobs.start(lambda _: None, then=lambda _: self._controller.show())

    def ask_to_save_search(self) -> None:
        query = self._controller.view.query.strip()
        if not query:
            self._controller.noticed.emit("Type a search first, and then save it.")
            return
        dialog = Dialog(self._page, "Save this search", "Save")
        box = QLineEdit(query[:MAX_NAME_CHARACTERS])
        dialog.form.addRow("&Name", box)
        note = "It appears in the sidebar, and also finds the sounds that you add later."
        self._ask_for_name(dialog, box, partial(self._shelves.save_search, query=query), self._recount, note)

    def ask_for_new_collection(self) -> None:
        dialog = Dialog(self._page, "New collection", "Create")
        box = QLineEdit()
        dialog.form.addRow("&Name", box)
        self._ask_for_name(
            dialog, box, self._shelves.collection, self._recount, "Drag sounds onto it to add them."
        )

    def ask_to_rename(self, shelf: Shelf) -> None:
        dialog = Dialog(self._page, "Rename", "Rename")
        box = QLineEdit(shelf.name)
        dialog.form.addRow("&Name", box)

        def follow(renamed: Shelf) -> None:
            self._controller.show(query=self._controller.view.query.replace(shelf.query, renamed.query))
            self._recount()

        self._ask_for_name(dialog, box, partial(self._shelves.rename, shelf), follow)

    def ask_to_delete(self, shelf: Shelf) -> None:
        def leave(_: object) -> None:
            if self._controller.view.query.startswith(shelf.query):
                self._controller.show(query="")
            self._recount()

        question = Label(
            f"Delete “{shelf.name}”? Its sounds stay in the library. This cannot be undone.", wrap=True
        )
        delete = partial(self._controller.jobs.start, lambda _: self._shelves.delete(shelf), then=leave)
        Dialog(self._page, "Delete", "Delete").present(question, then=delete)

    def _ask_for_name(
        self,
        dialog: Dialog,
        box: QLineEdit,
        store: Callable[[str], Shelf],
        then: Callable[[Shelf], object],
        note: str = "",
    ) -> None:
        def start() -> None:
            name = box.text()
            self._controller.jobs.start(lambda _: store(name), then=then)

        box.setMaxLength(MAX_NAME_CHARACTERS)
        box.textChanged.connect(lambda text: dialog.confirm_button.setEnabled(bool(text.strip())))
        dialog.confirm_button.setEnabled(bool(box.text().strip()))
        dialog.present(note=note, then=start)
        box.setFocus()
        box.selectAll()

    def _show_menu(self, shelf: Shelf | None, place: QPoint) -> None:
        if not self._controller.editor.is_enabled:
            self._controller.noticed.emit(EDITING_IS_OFF)
            return
        menu = QMenu(self._page.sidebar)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if shelf:
            menu.addAction("&Rename…", partial(self.ask_to_rename, shelf))
            menu.addAction("&Delete…", partial(self.ask_to_delete, shelf))
            menu.addSeparator()
        menu.addAction("&New Collection…", self.ask_for_new_collection)
        menu.addAction("&Save This Search…", self.ask_to_save_search)
        menu.popup(place)

    def _put_under(self, branch: Branch) -> None:
        sounds = self._selected()
        if isinstance(branch.subject, Category):
            self._file(sounds, branch.subject)
        elif branch.subject:
            self._collect(sounds, branch.subject)
        else:
            self._controller.editor.edit(sounds, self._edits.revision(favourite=True))

    def _file(self, sounds: list[int], category: Category) -> None:
        self._controller.editor.edit(sounds, self._edits.revision(category=category.cat_id))
        if len(sounds) > 1:
            self._controller.noticed.emit(f"Filed {self._describe(sounds)} under {category.cat_id}.")

    def _collect(self, sounds: list[int], collection: Shelf) -> None:
        self._last_collection = collection.name
        self._controller.editor.edit(sounds, collecting(collection.id))
        self._controller.noticed.emit(f"Added {self._describe(sounds)} to “{collection.name}”.")

    def _recount(self, _: object = None) -> None:
        self._page.sidebar.recount()

    def _selected(self) -> list[int]:
        self._page.inspector.commit()
        return self._page.table.selected()

    def _describe(self, sounds: list[int]) -> str:
        return (
            self._controller.library.records[sounds[0]].name
            if len(sounds) == 1
            else count_of(len(sounds), "sound")
        )
