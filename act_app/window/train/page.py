"""The Train page. Its state is the latest run's folder, so it is the same after a restart."""

from contextlib import suppress
from datetime import datetime
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QBoxLayout, QComboBox, QProgressBar, QWidget

from act_app.settings import Settings
from act_app.window.fitting import Scrolled, WrappingRow
from act_app.window.sounds.controller import LibraryController
from act_app.window.theme import Theme
from act_app.window.train.curves import Curves
from act_app.window.train.examples import ExamplesCard
from act_app.window.train.models import ModelsCard
from act_app.window.train.process import TrainingProcess
from act_app.window.train.results import ResultsCard
from act_app.window.widgets import Label, button, column, frame, row
from act_core.errors import CaptionerError, cause_of
from act_core.formats.times import clock
from act_core.model_store.catalogue import default_model, installed_models
from act_core.paths import home
from act_training.progress import Progress
from act_training.recipe import read_values, validate
from act_training.runs import RUN_FILE, Run
from act_training.schema import DataSource


class TrainPage(QWidget):
    def __init__(self, settings: Settings, theme: Theme, controller: LibraryController) -> None:
        super().__init__()
        self._settings = settings
        self._history: dict[float, dict[str, float]] = {}  # each epoch's figures
        self._controller = controller
        self._restored = False
        self._is_finished = False
        self.run: Run | None = None
        self.examples = ExamplesCard(theme)
        self.models = ModelsCard(theme)
        self.process = TrainingProcess(self)
        self.base = QComboBox()
        self.curves = Curves(theme)
        self._bar = QProgressBar(textVisible=False)
        self.state = Label(role="muted", wrap=True)
        self.start_button = button(theme, "Start", "play", self.start, "primary")
        self.stop_button = button(theme, "Stop", "stop", self.process.stop)
        self.resume_button = button(theme, "Resume", "play-pause", self.resume)
        self.results = ResultsCard(theme)
        self._lay_out()
        self.examples.changed.connect(self._refresh)
        self.models.task.busy_changed.connect(self._refresh)
        self.results.use_clicked.connect(self._use)
        self.results.caption_again_clicked.connect(lambda: controller.caption(controller.library.ids()))
        self.process.progressed.connect(self._show_progress)
        self.process.ended.connect(self._show_run)

    def _lay_out(self) -> None:
        self.base.setAccessibleName("Model to start from")
        self.base.setMinimumWidth(100)
        self.base.setMaximumWidth(200)
        controls = WrappingRow(
            row(Label("2. Train", "title")),
            row(Label("Start from"), self.base, self.resume_button, self.stop_button, self.start_button),
        )
        training = column(
            controls,
            self.state,
            self._bar,
            self.curves,
            grow=self.curves,
            margin=14,
        )
        sides = row(spacing=10)
        sides.addLayout(_stack(self.examples, self.models, (5, 3)), 2)
        sides.addLayout(_stack(frame(training, "card"), self.results, (2, 3)), 3)
        self.setLayout(column(Scrolled(sides)))

    def showEvent(self, event: QShowEvent) -> None:
        self.set_settings(self._settings)
        if not self._restored:
            self._restored = True
            self._restore()

    def set_settings(self, settings: Settings) -> None:
        self._settings = settings
        in_use = settings.model or default_model()
        chosen = self.base.currentText()
        self.models.refresh(in_use)
        self.base.clear()
        names = [model.name for model in installed_models()]
        self.base.addItems(list(dict.fromkeys([default_model(), *names, in_use])))
        self.base.setCurrentText(in_use)
        self.base.setCurrentText(chosen)  # this does nothing if that model has gone

    def start(self) -> None:
        assert self.examples.source is not None
        values = {
            "examples": self.examples.source.model_dump(),
            "model": self.base.currentText(),
            "teach": self.examples.teach,
            "categories": self.examples.categories,
            "library": str(self._controller.library_path),
        }
        run = Run(home() / "runs" / f"{datetime.now():%Y-%m-%d %H.%M.%S.%f}")
        try:
            run.begin(validate(read_values("finetune") | values, "finetune"))
        except (CaptionerError, OSError) as error:
            self.state.say(f"{run.folder}: {cause_of(error)}", "error")
            return
        self.run = run
        self.results.name.setText(self.examples.source.path.stem)
        self.resume()

    def resume(self) -> None:
        assert self.run is not None
        self._history.clear()
        self.process.start(self.run.folder, self._settings.device)
        self._show_run()
        self._show_progress(Progress("Loading the model"))

    def _restore(self) -> None:
        """Show the latest run and its examples."""
        if run_files := sorted((home() / "runs").glob(f"*/{RUN_FILE}")):
            latest = Run(run_files[-1].parent)
            with suppress(CaptionerError, KeyError, ValueError):  # it is damaged, or not a fine-tuning
                recipe = latest.stored_recipe()
                examples = DataSource.model_validate(recipe["examples"])
                self.run = latest
                self.results.name.setText(examples.path.stem)
                if self.examples.source is None:
                    self.examples.scan(examples, recipe.get("teach", "auto"), recipe.get("categories"))
        self._show_run()

    def _show_progress(self, progress: Progress) -> None:
        left = f": about {clock(progress.seconds_left)} left" if progress.seconds_left else "…"
        self.state.say(f"{progress.stage}{left}", "muted")
        self._bar.setRange(0, progress.total)
        self._bar.setValue(progress.done)
        if progress.figures:
            self._history[progress.figures["epoch"]] = progress.figures
            self.curves.draw(list(self._history.values()))

    def _show_run(self, failure: str = "") -> None:
        result: dict[str, Any] = {}
        try:
            if self.run:
                result = self.run.result() or {}
        except CaptionerError as error:
            failure = str(error)
        if failure:
            self.state.say(failure, "error")
        elif result:
            self.state.say("Finished.", "muted")
        else:
            self.state.say("Stopped. You can resume from the last checkpoint." if self.run else "", "muted")
        self.curves.draw(result.get("history") or list(self._history.values()))
        self._is_finished = bool(result)
        self.results.show_result(result)
        self._refresh()

    def _refresh(self) -> None:
        running = self.process.running
        finished = self._is_finished
        self.examples.setEnabled(not running)
        self.base.setEnabled(not running)
        self.start_button.setEnabled(bool(self.examples.lesson.captioned))
        self.start_button.setVisible(not running)
        self.resume_button.setVisible(bool(self.run) and not running and not finished)
        self.results.use_button.setEnabled(finished and not self.models.task.busy)
        for widget in (self.stop_button, self._bar):
            widget.setVisible(running)

    def _use(self) -> None:
        assert self.run is not None
        self.models.install(self.run.model, self.results.name.text(), use=True, then=self._offer_again)

    def _offer_again(self) -> None:
        self.results.offer_to_caption_again(self._controller.total)


def _stack(top: QWidget, bottom: QWidget, shares: tuple[int, int]) -> QBoxLayout:
    stack = column(top, bottom, spacing=10)
    for index, share in enumerate(shares):
        stack.setStretch(index, share)
    return stack
