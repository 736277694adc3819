"""A training run in a child process, so that the window stays usable and outlives any crash of it."""

import json
import logging
from pathlib import Path

from PySide6.QtCore import QObject, QProcess, QProcessEnvironment, Signal

from act_app.desktop import launch_command
from act_training.progress import Progress

log = logging.getLogger(__name__)


class TrainingProcess(QObject):
    progressed = Signal(object)  # Progress
    ended = Signal(str)  # an error message, or empty if it finished or was stopped

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.child = QProcess(self)
        self._stopped = False
        self.child.readyReadStandardOutput.connect(self._read)
        self.child.finished.connect(self._end)
        self.child.errorOccurred.connect(self._fail_to_start)

    @property
    def running(self) -> bool:
        return self.child.state() != QProcess.ProcessState.NotRunning

    def start(self, run: Path, device: str) -> None:
        environment = QProcessEnvironment.systemEnvironment()
        # Idle threads must not spin while the window captions.
        environment.insert("OMP_WAIT_POLICY", "PASSIVE")
        self.child.setProcessEnvironment(environment)
        self._stopped = False
        program, *arguments = launch_command("train", str(run), "--device", device, "--format", "json")
        self.child.start(program, arguments)

    def stop(self) -> None:
        """A run may be killed at any moment: it resumes from its last checkpoint."""
        if self.running:
            self._stopped = True
            self.child.kill()
            self.child.waitForFinished()

    def _read(self) -> None:
        while self.child.canReadLine():
            line = bytes(self.child.readLine().data())
            if line.startswith(b'{"progress"'):
                self.progressed.emit(Progress(**json.loads(line)["progress"]))

    def _end(self, status: int, exit_status: QProcess.ExitStatus) -> None:
        stderr = bytes(self.child.readAllStandardError().data()).decode(errors="replace")
        errors = [line.removeprefix("error: ") for line in stderr.splitlines() if line.startswith("error: ")]
        if self._stopped or (status == 0 and exit_status == QProcess.ExitStatus.NormalExit):
            self.ended.emit("")
        elif errors:
            self.ended.emit(errors[-1])
        else:
            log.info("training ended with status %d: %s", status, stderr)
            self.ended.emit("Training stopped unexpectedly, possibly out of memory. You can resume it.")

    def _fail_to_start(self, error: QProcess.ProcessError) -> None:
        if error == QProcess.ProcessError.FailedToStart:
            self.ended.emit(f"Training could not start: {self.child.errorString()}")
