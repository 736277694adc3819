"""The speech stage of a result: transcribe a recording, then caption the sounds between its lines."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from act_core.audio.mono import MonoAudio
from act_core.audio.spool import Spool, open_spool
from act_core.audio.stream import Samples
from act_core.captioning.analysis import Recording
from act_core.captioning.generation import CaptionGenerator
from act_core.model_store.whispers import whisper_hash
from act_core.ontology import Ontology
from act_core.options import SPEECH_SETTINGS, Options
from act_core.runtime.executor import Executor
from act_core.speech import BACKGROUND_SHARE, RATE_HZ, TAGGING_SHARE
from act_core.speech.background_sounds import BackgroundCaptioner
from act_core.speech.file_transcriber import FileTranscriber
from act_core.speech.lines import to_lines
from act_core.tagging.fusion import TaggerGroup
from act_core.tagging.resuming import resuming
from act_core.timeline import Failure, Provenance, Result, Segment, Speech, SpokenWord, Stage, Timeline


class SpeechStage:
    def __init__(
        self,
        taggers: TaggerGroup,
        generator: CaptionGenerator,
        ontology: Ontology,
        executor: Executor,
        precision: str,
    ) -> None:
        self._taggers = taggers
        self._transcriber = FileTranscriber(executor, precision)
        self._generator = generator
        self._ontology = ontology
        self._executor = executor

    def rates_hz(self, options: Options) -> list[int]:
        """The rates at which a recording must be decoded: the taggers', and Whisper's if it is to run."""
        rates_hz = list(self._taggers.rates_hz)
        if options.speech and RATE_HZ not in rates_hz:
            rates_hz.append(RATE_HZ)
        return rates_hz

    def run(
        self,
        recording: Recording,
        caption: Callable[[Recording], Result],
        options: Options,
        whisper_folder: Path | None,
    ) -> Result:
        """The result of `caption`, with speech added. Without a `whisper_folder`, known speech is used."""
        tagging_share = TAGGING_SHARE if whisper_folder else 1 - BACKGROUND_SHARE

        def tagging_progress(done_s: float, total_s: float | None) -> None:
            recording.progress(tagging_share * done_s, total_s)

        with open_spool(recording.name, self.rates_hz(options)) as spool:
            timeline = caption(
                replace(recording, blocks=spool.keep(recording.blocks), progress=tagging_progress)
            )
            if isinstance(timeline, Failure):
                return timeline
            if whisper_folder:
                timeline = self._transcribed(timeline, recording, spool, options, whisper_folder)
            speech = timeline.speech if whisper_folder else recording.known_speech
            segments = self._divided(timeline, speech, recording, spool, options)
        return replace(timeline, segments=tuple(segments))

    def _divided(
        self,
        timeline: Timeline,
        speech: Sequence[Speech],
        recording: Recording,
        spool: Spool,
        options: Options,
    ) -> list[Segment]:
        def read(start_s: float, end_s: float) -> MonoAudio:
            left_s = recording.start_s + timeline.duration - start_s
            recording.progress(timeline.duration - BACKGROUND_SHARE * left_s, timeline.duration)
            return spool.audio(start_s - recording.start_s, end_s - recording.start_s)

        taggers = resuming(self._taggers, recording.checkpoint, self._executor.placement.precision)
        background = BackgroundCaptioner(taggers, self._generator, self._ontology)
        return background.divide(timeline.segments, speech, read, options)

    def _transcribed(
        self, timeline: Timeline, recording: Recording, spool: Spool, options: Options, whisper_folder: Path
    ) -> Timeline:
        def progress(reached_s: float) -> None:
            transcribed_s = reached_s - recording.start_s
            done_s = (
                TAGGING_SHARE * timeline.duration + (1 - TAGGING_SHARE - BACKGROUND_SHARE) * transcribed_s
            )
            recording.progress(done_s, timeline.duration)

        def read(start_s: float, end_s: float) -> Samples:
            blocks = spool.blocks(RATE_HZ, start_s - recording.start_s, end_s - recording.start_s)
            return np.concatenate([np.zeros(0, np.float32), *blocks])

        words = self._transcriber.transcribe(
            read,
            whisper_folder,
            options,
            start_s=recording.start_s,
            end_s=recording.start_s + timeline.duration,
            progress=progress,
            checkpoint=recording.checkpoint,
        )
        if options.speakers and words:
            from act_core.speech.speakers import with_speakers  # it imports faster-whisper, which is slow

            # The bar is all but full by now, but reporting lets the user cancel.
            last_s = words[-1].start
            words = with_speakers(words, read, options.speaker_count, progress=lambda _: progress(last_s))
        settings = {name: getattr(options, name) for name in SPEECH_SETTINGS}
        name = options.speech_model or whisper_folder.name
        provenance = Provenance(name, whisper_hash(whisper_folder), settings)
        return replace(
            timeline,
            speech=tuple(to_lines(words)),
            words=tuple(SpokenWord(word.start, word.end, word.text, word.probability) for word in words),
            provenance={**timeline.provenance, Stage.SPEECH: provenance},
        )
