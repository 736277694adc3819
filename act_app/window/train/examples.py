"""Choose examples, and see what was found and what is wrong with it."""

import os
from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFileDialog, QFrame, QHeaderView, QListWidget, QListWidgetItem

from act_app.window.fitting import WrappingRow
from act_app.window.library.category_picker import CategoryPicker
from act_app.window.tasks import Run, Task
from act_app.window.theme import Theme
from act_app.window.widgets import Grid, Label, ShortenedLabel, button, column, row, tip
from act_core.ontology import Category
from act_core.text import count_of, printable
from act_training.finetune.lesson import Lesson, find_lesson
from act_training.progress import Note, Progress
from act_training.schema import DataSource, Teach

MIN_EXAMPLES = 5
MAX_PROBLEMS_SHOWN = 500
TABLE_SUFFIXES = (".csv", ".tsv")
ADVICE = (
    "To teach sounds, choose a folder with a subfolder of ten or so examples for each, named after it. "
    "To teach a way of writing, choose a CSV with the columns file_name and caption, or recordings that each "
    "have a .txt file."
)
TEACH_CHOICES = {
    "auto": "What the examples suggest",
    "sounds": "Sounds only",
    "style": "A way of writing only",
}


class ExamplesCard(QFrame):
    changed = Signal()
    corrections_clicked = Signal()

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.source: DataSource | None = None
        self.lesson = Lesson()
        self._categories: dict[str, str] = {}
        self._theme = theme
        self.task = Task(self)
        self._path_label = ShortenedLabel(role="muted")
        self.summary = Label(ADVICE, "muted", wrap=True)
        self.found = Grid("Groups of examples", "Sound", "Caption", "Category", "Examples")
        self.found.horizontalHeader().setSectionResizeMode(2, QHeaderView.ResizeMode.ResizeToContents)
        self.teach_box = QComboBox()
        self.teach_box.setAccessibleName("What to teach")
        for teach, text in TEACH_CHOICES.items():
            self.teach_box.addItem(text, teach)
        self.category_button = button(theme, "Category…", "tag-outline", self.ask_for_category)
        choices = WrappingRow(row(Label("Teach"), self.teach_box), row(self.category_button))
        self.problems = QListWidget()
        self.problems.setAccessibleName("Problems")
        self.problems.setWordWrap(True)
        self.problems.setMaximumHeight(110)
        self.problems.hide()
        top = WrappingRow(
            row(Label("1. Choose examples", "title")),
            row(
                button(theme, "Folder…", "folder-outline", self._ask_for_folder),
                button(theme, "CSV…", "table", self._ask_for_table),
                button(theme, "My corrections", "pencil-outline", self.corrections_clicked.emit),
            ),
        )
        self.setLayout(
            column(
                top,
                self._path_label,
                self.summary,
                self.found,
                self.problems,
                choices,
                grow=self.found,
                margin=14,
            )
        )
        self.setProperty("role", "card")
        self._path_label.hide()
        self._enable()
        self.teach_box.activated.connect(self._choose_again)
        self.found.itemSelectionChanged.connect(self._enable)
        self.task.failed.connect(lambda message: self.summary.say(message, "error"))

    @property
    def teach(self) -> Teach:
        teach: Teach = self.teach_box.currentData()
        return teach

    @property
    def categories(self) -> dict[str, str]:
        """Those chosen on this page, by the sounds' names."""
        return {
            one.name: self._categories[one.name] for one in self.lesson.sounds if one.name in self._categories
        }

    def choose(self, *paths: Path) -> None:
        """A folder or a table of examples, or several folders that each hold one sound."""
        first, *others = paths
        tables = [path for path in paths if path.suffix.lower() in TABLE_SUFFIXES and not path.is_dir()]
        if not others:
            self.scan(DataSource(path=first))
        elif len(tables) == 1:  # it came with the recordings that it lists
            self.scan(DataSource(path=tables[0]))
        elif all(path.is_dir() and path.parent == first.parent for path in paths):
            self.scan(DataSource(path=first.parent, folders=tuple(sorted(path.name for path in paths))))
        else:
            self.summary.say("Drop one table, or folders that are all in the same folder.", "warning")

    def scan(
        self, source: DataSource, teach: Teach = "auto", categories: Mapping[str, str] | None = None
    ) -> None:
        self.source = source
        self._categories = dict(categories or {})
        self.teach_box.setCurrentIndex(self.teach_box.findData(teach))
        self._path_label.say(str(source.path / ", ".join(source.folders or ())))
        self._show(Lesson())
        self.summary.say("Scanning…", "muted")
        self.task.cancel()
        self.task.start(lambda run: self._find(run, source, teach), then=self._show)

    def ask_for_category(self) -> CategoryPicker:
        name = self.lesson.sounds[self.found.currentRow()].name

        def choose(category: Category) -> None:
            self._categories[name] = category.cat_id
            self._list_groups()

        return CategoryPicker(self, self._theme, name, [], choose)

    def _choose_again(self) -> None:
        if self.source:
            self.scan(self.source, self.teach, self._categories)

    def _find(self, run: Run, source: DataSource, teach: Teach) -> Lesson:
        def report(event: Progress | Note) -> None:
            if isinstance(event, Progress):
                run.tell(self.summary.setText, f"Checking {event.done:,} of {event.total:,} files…")

        return find_lesson(source, report, teach=teach)

    def _show(self, lesson: Lesson) -> None:
        self.lesson = lesson
        self._list_groups()
        self.problems.clear()
        path = self.source.path if self.source else Path()
        root = path if path.is_dir() else path.parent
        for problem in lesson.problems[:MAX_PROBLEMS_SHOWN]:
            text = f"{problem.kind.capitalize()}: {problem.message}".replace(f"{root}{os.sep}", "")
            QListWidgetItem(printable(text), self.problems).setToolTip(tip(problem.message))
        self.problems.setVisible(bool(lesson.problems))
        self._summarise()
        self.changed.emit()

    def _list_groups(self) -> None:
        """The sounds come first."""
        lesson = self.lesson
        rows = [
            (one.name, one.caption, self._categories.get(one.name, one.cat_id or ""), len(one.examples))
            for one in lesson.sounds
        ]
        rows += [(f"Not {one.name}", "", "", len(one.counter_examples)) for one in lesson.sounds]
        rows.append(("None of these", "", "", len(lesson.non_events)))
        if lesson.teaches_style:
            rows.append(("A way of writing", lesson.captioned[-1].captions[0], "", len(lesson.captioned)))
        self.found.show_rows([(*cells, f"{count:,}") for *cells, count in rows if count])
        self._enable()

    def _enable(self) -> None:
        self.category_button.setEnabled(0 <= self.found.currentRow() < len(self.lesson.sounds))

    def _summarise(self) -> None:
        lesson = self.lesson
        scarce = sum(len(sound.examples) < MIN_EXAMPLES for sound in lesson.sounds)
        taught = [count_of(len(lesson.sounds), "sound")] if lesson.sounds else []
        taught += ["a way of writing"] if lesson.teaches_style else []
        if taught:
            text = f"Found {count_of(len(lesson.captioned), 'example')} of {' and '.join(taught)}."
        else:
            text = f"No usable examples were found. {ADVICE}"
        if lesson.problems:
            text += f" Skipped {len(lesson.problems):,}, listed below."
        if scarce:
            text += f" {count_of(scarce, 'sound')} with under {MIN_EXAMPLES} examples may not be recognised."
        self.summary.say(text, "warning" if lesson.problems or scarce or not taught else "")

    def _ask_for_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Choose a folder of examples"):
            self.choose(Path(folder))

    def _ask_for_table(self) -> None:
        kinds = "Tables (*.csv *.CSV *.tsv *.txt);;All files (*)"
        if table := QFileDialog.getOpenFileName(self, "Choose a table of examples", "", kinds)[0]:
            self.choose(Path(table))
