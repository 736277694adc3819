"""Shows an unexpected error's report, to be copied.

It never blocks the window, and there is only ever one.
"""

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QDialog, QDialogButtonBox, QPlainTextEdit, QWidget

from act_app.error_log import log_file
from act_app.window.widgets import Label, column
from act_core.text import printable

ADVICE = "Something went wrong in ACT Captioner. What was stored before is safe, and you can go on working."


class ErrorDialog(QDialog):
    reported = Signal(object)  # a report's text, from any thread

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.report, self._seen = QPlainTextEdit(readOnly=True, tabChangesFocus=True), set[str]()
        self.report.setAccessibleName("The report")
        self.report.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        self.copy_button = buttons.addButton("&Copy the report", QDialogButtonBox.ButtonRole.ActionRole)
        self.copy_button.clicked.connect(lambda: QApplication.clipboard().setText(self.report.toPlainText()))
        buttons.rejected.connect(self.reject)
        where = Label(
            f"Nothing is sent anywhere. The report may name your files, and is also in {log_file()}",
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
        """An error that comes again, as one in a timer would, does not bring the dialog back."""
        if (trace := report.partition("\n")[2]) not in self._seen:
            self._seen.add(trace)
            self.report.setPlainText(printable(report))
            self.show()
