"""Choose examples, and see what was found and what is wrong with it."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFileDialog, QFrame, QListWidget

from act_app.window.tasks import Run, Task
from act_app.window.theme import Theme
from act_app.window.widgets import STRETCH, Grid, Label, ShortenedLabel, button, column, row, tip
from act_core.text import printable
from act_training.data.examples import Problem
from act_training.finetune.lessons import Lesson, find_lessons
from act_training.progress import Note, Progress
from act_training.schema import Source

ENOUGH = 5
MOST_PROBLEMS_SHOWN = 500
ADVICE = (
    "Choose a folder that has a folder for each sound, named as it should be captioned; or sounds with a "
    ".txt beside each; or a CSV with the columns file_name and caption. "
    "Ten varied examples of a sound work well."
)


class ExamplesCard(QFrame):
    changed = Signal()
    corrections_wanted = Signal()

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.path: Path | None = None
        self.lessons: list[Lesson] = []
        self.task = Task(self)
        self._where, self.summary = ShortenedLabel(role="muted"), Label(ADVICE, "muted", wrap=True)
        self.found, self.problems = Grid("Sounds found", "Sound", "Its caption", "Examples"), QListWidget()
        self.problems.setAccessibleName("Problems")
        self.problems.setWordWrap(True)
        self.problems.setMaximumHeight(110)
        self.problems.hide()
        top = row(
            Label("1. Choose examples", "title"),
            STRETCH,
            button(theme, "Folder…", "folder-outline", self._ask_for_folder),
            button(theme, "CSV…", "table", self._ask_for_table),
            button(theme, "My corrections", "pencil-outline", self.corrections_wanted.emit),
        )
        self.setLayout(
            column(top, self._where, self.summary, self.found, self.problems, grow=self.found, margin=14)
        )
        self.setProperty("role", "card")
        self._where.hide()
        self.task.failed.connect(lambda message: self.summary.say(message, "error"))

    def choose(self, path: Path) -> None:
        self.path = path
        self._where.say(str(path))
        self._show(([], []))
        self.summary.say("Looking…", "muted")
        self.task.cancel()
        self.task.start(lambda run: self._find(run, path), then=self._show)

    def _find(self, run: Run, path: Path) -> tuple[list[Lesson], list[Problem]]:
        def report(news: Progress | Note) -> None:
            if isinstance(news, Progress):
                run.tell(self.summary.setText, f"Checking {news.done:,} of {news.total:,} files…")

        return find_lessons(Source(path=path), report)

    def _show(self, findings: tuple[list[Lesson], list[Problem]]) -> None:
        self.lessons, problems = findings
        self.found.show_rows(
            [(lesson.name, lesson.caption, str(len(lesson.examples))) for lesson in self.lessons]
        )
        self.problems.clear()
        for problem in problems[:MOST_PROBLEMS_SHOWN]:
            root = self.path if self.path is None or self.path.is_dir() else self.path.parent
            self.problems.addItem(
                printable(f"{problem.kind.capitalize()}: {problem.message}".replace(f"{root}/", ""))
            )
            self.problems.item(self.problems.count() - 1).setToolTip(tip(problem.message))
        self.problems.setVisible(bool(problems))

        examples = sum(len(lesson.examples) for lesson in self.lessons)
        few = sum(len(lesson.examples) < ENOUGH for lesson in self.lessons)
        facts = [
            f"Sounds: {len(self.lessons):,}. Examples: {examples:,}."
            if examples
            else f"Nothing here can be used. {ADVICE}"
        ]
        facts += [f"Left out: {len(problems):,}."] if problems else []
        facts += [f"Sounds with under {ENOUGH} examples ({few:,}) will seldom be recognised."] if few else []
        self.summary.say(" ".join(facts), "warning" if len(facts) > 1 or not examples else "")
        self.changed.emit()

    def _ask_for_folder(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self, "Choose a folder of examples"):
            self.choose(Path(folder))

    def _ask_for_table(self) -> None:
        kinds = "Tables (*.csv *.CSV *.tsv *.txt);;All files (*)"
        if table := QFileDialog.getOpenFileName(self, "Choose a table of examples", "", kinds)[0]:
            self.choose(Path(table))
