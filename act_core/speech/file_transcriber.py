"""Transcribe a recording once it has been tagged. Whisper is loaded when the first speech turns up."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from act_core.audio.spool import Spool
from act_core.options import Options
from act_core.runtime.executor import Executor
from act_core.runtime.threads import core_count
from act_core.speech import RATE_HZ
from act_core.speech.lines import to_lines
from act_core.timeline import Speech

if TYPE_CHECKING:
    from act_core.speech.whisper import Whisper


class FileTranscriber:
    def __init__(self, executor: Executor, precision: str) -> None:
        """Whisper runs on the executor's device, and reports any fallback among its warnings."""
        self._executor = executor
        self._precision = precision
        self._folder: Path | None = None
        self._whisper: Whisper | None = None

    def transcribe(
        self,
        spool: Spool,
        spans: Sequence[tuple[float, float]],
        whisper_folder: Path,
        options: Options,
        *,
        start_s: float,
        progress: Callable[[float], None],
    ) -> list[Speech]:
        """The lines spoken in `spans` of the spool, which begins at `start_s` of the recording.

        `progress` is called with the time in the recording that has been reached.
        """
        if not spans:
            return []
        from act_core.speech.transcription import Transcriber  # its libraries are slow to load

        transcriber = Transcriber(self._load(whisper_folder), options)
        lines: list[Speech] = []
        for first_s, last_s in spans:
            blocks = spool.blocks(RATE_HZ, first_s, last_s)
            lines += to_lines(transcriber.follow(blocks, start_s + first_s, progress))
        return lines

    def _load(self, folder: Path) -> "Whisper":
        from act_core.speech.whisper import Whisper

        if self._whisper is None or self._folder != folder:
            device = self._executor.placement.device
            self._whisper = Whisper(folder, device, threads=core_count(), precision=self._precision)
            self._folder = folder
            self._executor.warnings += self._whisper.notices
        return self._whisper
