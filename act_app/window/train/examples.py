"""Choose examples, and see what was found and what is wrong with it."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QFrame, QListWidget, QListWidgetItem

from act_app.window.fitting import WrappingRow
from act_app.window.tasks import Run, Task
from act_app.window.theme import Theme
from act_app.window.widgets import Grid, Label, ShortenedLabel, button, column, row, tip
from act_core.text import count_of, printable
from act_training.data.examples import Problem
from act_training.finetune.grouping import NewSound, find_new_sounds
from act_training.progress import Note, Progress
from act_training.schema import DataSource

MIN_EXAMPLES = 5
MAX_PROBLEMS_SHOWN = 500
ADVICE = (
    "Choose a folder with a subfolder for each sound, named with its caption. "
    "You can also use recordings that each have a .txt caption file, or a CSV with the columns file_name "
    "and caption. Ten varied examples of each sound work well."
)


class ExamplesCard(QFrame):
    changed = Signal()
    corrections_clicked = Signal()

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.path: Path | None = None
        self.sounds: list[NewSound] = []
        self.task = Task(self)
        self._path_label = ShortenedLabel(role="muted")
        self.summary = Label(ADVICE, "muted", wrap=True)
        self.found = Grid("Sounds found", "Sound", "Caption", "Examples")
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
            column(top, self._path_label, self.summary, self.found, self.problems, grow=self.found, margin=14)
        )
        self.setProperty("role", "card")
        self._path_label.hide()
        self.task.failed.connect(lambda message: self.summary.say(message, "error"))

    def choose(self, path: Path) -> None:
        """Look for examples in this folder or table."""
        self.path = path
        self._path_label.say(str(path))
        self._show(([], []))
        self.summary.say("Scanning…", "muted")
        self.task.cancel()
        self.task.start(lambda run: self._find(run, path), then=self._show)

    def _find(self, run: Run, path: Path) -> tuple[list[NewSound], list[Problem]]:
        def report(event: Progress | Note) -> None:
            if isinstance(event, Progress):
                run.tell(self.summary.setText, f"Checking {event.done:,} of {event.total:,} files…")

        return find_new_sounds(DataSource(path=path), report)

    def _show(self, findings: tuple[list[NewSound], list[Problem]]) -> None:
        self.sounds, problems = findings
        self.found.show_rows([(sound.name, sound.caption, str(len(sound.examples))) for sound in self.sounds])
        self.problems.clear()
        root = self.path if self.path is None or self.path.is_dir() else self.path.parent
        for problem in problems[:MAX_PROBLEMS_SHOWN]:
            text = f"{problem.kind.capitalize()}: {problem.message}".replace(f"{root}/", "")
            QListWidgetItem(printable(text), self.problems).setToolTip(tip(problem.message))
        self.problems.setVisible(bool(problems))
        self._summarise(len(problems))
        self.changed.emit()

    def _summarise(self, problem_count: int) -> None:
        examples = sum(len(sound.examples) for sound in self.sounds)
        scarce = sum(len(sound.examples) < MIN_EXAMPLES for sound in self.sounds)
        if examples:
            text = f"Found {count_of(examples, 'example')} of {count_of(len(self.sounds), 'sound')}."
        else:
            text = f"No usable examples were found. {ADVICE}"
        if problem_count:
            text += f" Skipped {problem_count:,}, listed below."
        if scarce:
            text += f" {count_of(scarce, 'sound')} with under {MIN_EXAMPLES} examples may not be recognised."
        self.summary.say(text, "warning" if problem_count or scarce or not examples else "")

    def _ask_for_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Choose a folder of examples"):
            self.choose(Path(folder))

    def _ask_for_table(self) -> None:
        kinds = "Tables (*.csv *.CSV *.tsv *.txt);;All files (*)"
        if table := QFileDialog.getOpenFileName(self, "Choose a table of examples", "", kinds)[0]:
            self.choose(Path(table))
