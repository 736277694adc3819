"""Shows an unexpected error's report, to be copied.

It never blocks the window, and there is only ever one.
"""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QDialog, QDialogButtonBox, QPlainTextEdit, QWidget

from act_app.error_log import log_file
from act_app.window.widgets import Label, column
from act_core.text import printable

ADVICE = "Something went wrong in ACT Captioner. Your saved work is safe, and you can keep working."


class ErrorDialog(QDialog):
    reported = Signal(object)  # a report's text, from any thread

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self._seen: set[str] = set()
        self.report = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.report.setAccessibleName("Error report")
        self.report.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.copy_button = buttons.addButton("&Copy report", QDialogButtonBox.ButtonRole.ActionRole)
        self.copy_button.clicked.connect(lambda: QApplication.clipboard().setText(self.report.toPlainText()))
        buttons.rejected.connect(self.reject)
        where = Label(
            f"Nothing is sent anywhere. The report may include your file names. "
            f"Reports are saved in {log_file()}",
            "muted",
            wrap=True,
        )
        self.setLayout(
            column(
                Label(ADVICE, "title", wrap=True),
                self.report,
                where,
                buttons,
                grow=self.report,
                spacing=12,
                margin=18,
            )
        )
        self.setWindowTitle("Unexpected error")
        self.resize(680, 420)
        self.reported.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def _show(self, report: str) -> None:
        """Show each error once, so that one in a timer does not keep reopening the dialog."""
        _header, _, trace = report.partition("\n")
        if trace not in self._seen:
            self._seen.add(trace)
            self.report.setPlainText(printable(report))
            self.show()
