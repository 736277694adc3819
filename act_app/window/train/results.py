"""What a run did: the old and new captions, each sound's scores, and its matches in the library."""

from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QHeaderView, QLineEdit, QTabWidget

from act_app.window.theme import Theme
from act_app.window.widgets import STRETCH, Grid, Label, button, column, frame, row
from act_core.text import count_of
from act_training.finetune import summary
from act_training.finetune.summary import Result

NO_RESULT = "After training, this shows how the old and new models caption examples that were held out."
MAX_ROWS = 500
MANY_MATCHES = 0.01  # of the library


class ResultsCard(QFrame):
    use_clicked = Signal()
    caption_again_clicked = Signal()
    match_activated = Signal(str)  # its path

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._match_paths: list[str] = []
        self.summary = Label(NO_RESULT, "muted", wrap=True)
        self.library_summary = Label(role="muted", wrap=True)
        self.captions = Grid("Before and after", "File", "Your caption", "Before", "After", stretch_all=True)
        self.scores = Grid("Scores before and after", *summary.HEADINGS)
        for figure in range(1, len(summary.HEADINGS)):
            self.scores.horizontalHeader().setSectionResizeMode(
                figure, QHeaderView.ResizeMode.ResizeToContents
            )
        self.matches = Grid("Library sounds that got a new name", "File", "Taken for", "Score")
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.setAccessibleName("Results")
        self.tabs.addTab(self.captions, "Captions")
        self.tabs.addTab(self.scores, "Scores, before and after")
        self.tabs.addTab(self.matches, "")
        self.name = QLineEdit()
        self.name.setAccessibleName("Name of the new model")
        self.name.setAcceptDrops(False)
        self.name.setMaximumWidth(200)
        self.use_button = button(theme, "Use this model", "check", self.use_clicked.emit, "primary")
        self._offer_label = Label(wrap=True)
        self.again_button = button(theme, "Caption the library again", "refresh", self._accept_offer)
        self.offer = frame(row(self._offer_label, self.again_button, grow=self._offer_label))
        heading = row(Label("3. Compare", "title"), STRETCH, self.name, self.use_button)
        parts = (heading, self.offer, self.summary, self.library_summary, self.tabs)
        self.setLayout(column(*parts, grow=self.tabs, margin=14))
        self.setProperty("role", "card")
        self.matches.itemActivated.connect(
            lambda item: self.match_activated.emit(self._match_paths[item.row()])
        )
        self.show_result({})

    def show_result(self, result: Result) -> None:
        """An empty result clears the card."""
        self.offer.hide()
        self.name.setVisible(bool(result))
        lines = [summary.tested_on(result), summary.style_scores(result)] if result else [NO_RESULT]
        self.summary.say(
            " ".join(filter(None, lines)), "muted" if result.get("held_out", True) else "warning"
        )
        self.captions.show_rows(
            [
                (Path(one["path"]).name, one["caption"] or "A counter-example", one["before"], one["after"])
                for one in result.get("examples", [])[:MAX_ROWS]
            ]
        )
        self.scores.show_rows(summary.score_rows(result))
        self.tabs.setTabVisible(self.tabs.indexOf(self.scores), self.scores.rowCount() > 0)
        self._show_matches(result)

    def offer_to_caption_again(self, sounds: int) -> None:
        self._offer_label.setText(
            f"The new model is in use. Caption {count_of(sounds, 'sound')} again? Your edits will be kept."
        )
        self.offer.setVisible(sounds > 0)

    def _show_matches(self, result: Result) -> None:
        library = result.get("false_matches", {"checked": 0, "matches": []})
        matches = library["matches"][:MAX_ROWS]
        self._match_paths = [match["path"] for match in matches]
        self.matches.show_rows(
            [(Path(one["path"]).name, one["sound"], f"{one['score']:.2f}") for one in matches]
        )
        tab = self.tabs.indexOf(self.matches)
        self.tabs.setTabText(tab, f"Library matches ({len(library['matches']):,})")
        self.tabs.setTabVisible(tab, bool(matches))
        self.tabs.setCurrentWidget(self.matches if matches else self.captions)
        text = summary.library_matches(result)
        is_doubtful = len(library["matches"]) >= MANY_MATCHES * library["checked"]
        advice = " Double-click one to open it." if matches else ""
        self.library_summary.say(text + advice, "warning" if is_doubtful else "muted")
        self.library_summary.setVisible(bool(text))

    def _accept_offer(self) -> None:
        self.offer.hide()
        self.caption_again_clicked.emit()
