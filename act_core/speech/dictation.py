"""A recording's spoken lines, after it has been tagged. Whisper is loaded when the first speech turns up."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from act_core.audio.parts import Parts
from act_core.captioning.engine import Engine
from act_core.captioning.listening import Heard, Recording
from act_core.model_store.whispers import find_whisper
from act_core.options import Options
from act_core.runtime.threads import core_count
from act_core.speech import RATE_HZ
from act_core.speech.company import retell
from act_core.speech.lines import to_lines
from act_core.speech.tagged import speech_classes, tagged_spans
from act_core.timeline import Segment, Speech

if TYPE_CHECKING:
    from act_core.speech.whisper import Whisper

TAGGING_SHARE = 0.2  # of a recording's progress


def with_whisper_found(options: Options) -> Options:
    """Its folder is found once for a job, and its lack told at once, whatever the recordings hold."""
    if not options.speech:
        return options
    return replace(options, speech_model=str(find_whisper(options.speech_model)))


class Dictation:
    def __init__(self, engine: Engine, precision: str) -> None:
        self._engine, self._precision = engine, precision
        self._loaded: tuple[Path, Whisper] | None = None

    def take(
        self, recording: Recording, heard: Heard, options: Options
    ) -> tuple[list[Segment], list[Speech]]:
        """The segments, with the sounds among the speech told, and the speech. See `with_whisper_found`."""
        engine, stream = self._engine, recording.stream
        start_s, length_s = recording.start_s, heard.duration_s
        if not speech_classes(engine.model.classes):
            stream.warn("the model has no class for speech, so none was transcribed")
        if not (spans := tagged_spans(heard.whole.track, engine.model.classes)):
            return heard.segments, []
        from act_core.speech.transcription import Transcriber

        def report(at_s: float) -> None:
            recording.progress(TAGGING_SHARE * length_s + (1 - TAGGING_SHARE) * (at_s - start_s), length_s)

        assert options.speech_model
        transcriber, speech = Transcriber(self._whisper(Path(options.speech_model)), options), list[Speech]()
        parts = Parts(stream, start_s, recording.end_s, RATE_HZ)
        for first_s, last_s in ((start_s + first, start_s + last) for first, last in spans):
            speech += to_lines(transcriber.follow(parts.blocks(first_s, last_s), first_s, report))
        parts = Parts(stream, start_s, recording.end_s, engine.model.tagger.rate_hz)
        return retell(heard.segments, speech, parts, engine, options), speech

    def _whisper(self, folder: Path) -> "Whisper":
        from act_core.speech.whisper import Whisper

        if self._loaded is None or self._loaded[0] != folder:
            whisper = Whisper(
                folder, self._engine.placement.device, threads=core_count(), precision=self._precision
            )
            self._loaded = folder, whisper
            self._engine.notices += whisper.notices
        return self._loaded[1]
