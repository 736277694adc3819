"""Transcribe a whole recording. Whisper is loaded when the first voice is found."""

from collections.abc import Callable
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from act_core.audio.stream import Samples
from act_core.model_store.whispers import whisper_hash
from act_core.options import Options
from act_core.runtime.checkpoint import Checkpoint
from act_core.runtime.executor import Executor
from act_core.runtime.threads import core_count

if TYPE_CHECKING:
    from act_core.speech.whisper import Whisper, Word


class FileTranscriber:
    def __init__(self, executor: Executor, precision: str) -> None:
        """Whisper runs on the executor's device, and reports any fallback among its warnings."""
        self._executor = executor
        self._precision = precision
        self._folder: Path | None = None
        self._whisper: Whisper | None = None

    def transcribe(
        self,
        read: Callable[[float, float], Samples],
        whisper_folder: Path,
        options: Options,
        *,
        start_s: float,
        end_s: float,
        progress: Callable[[float], None],
        checkpoint: Checkpoint | None = None,
    ) -> list["Word"]:
        """`read` gives the audio between two times. `progress` is called with the time that is reached."""
        # These load faster-whisper, which is slow to import.
        from act_core.speech.passages import find_passages
        from act_core.speech.resuming import ResumingTranscriber
        from act_core.speech.transcription import Transcriber
        from act_core.speech.voice import Span

        passages = find_passages(read, Span(start_s, end_s), progress)
        first = next(passages, None)
        if first is None:
            return []
        whisper = self._load(whisper_folder)
        transcriber = Transcriber(whisper, options)
        if checkpoint:
            model = whisper_hash(whisper_folder), self._precision
            transcriber = ResumingTranscriber(whisper, options, checkpoint, model)
        return [word for passage in chain([first], passages) for word in transcriber.transcribe(passage)]

    def _load(self, folder: Path) -> "Whisper":
        from act_core.speech.whisper import Whisper

        if self._whisper is None or self._folder != folder:
            device = self._executor.placement.device
            self._whisper = Whisper(
                folder,
                device,
                threads=core_count(),
                precision=self._precision,
                warnings=self._executor.warnings,
            )
            self._folder = folder
        return self._whisper
