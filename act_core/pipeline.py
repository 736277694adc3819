"""The stages of a result, joined: tags, captions, speech and embedding."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from torch import nn

from act_core import class_ids as ids
from act_core.attributes.accumulator import of_recording
from act_core.captioning.analysis import Recording, RecordingAnalysis, analyse
from act_core.captioning.events import find_events
from act_core.captioning.features import SoundFeatures
from act_core.captioning.generation import CaptionGenerator
from act_core.captioning.spans import TaggedSpan
from act_core.captioning.untagged import without_own_tags
from act_core.formats.description import described
from act_core.model_store.model import Model
from act_core.model_store.speakers import find_speaker_model
from act_core.model_store.whispers import find_whisper
from act_core.options import Options
from act_core.runtime.executor import Executor
from act_core.runtime.memory import release_freed_memory
from act_core.runtime.placement import Placement
from act_core.speech.stage import SpeechStage
from act_core.tagging.calibration import UNTAGGED
from act_core.tagging.categories import best_categories
from act_core.tagging.fusion import TaggerGroup
from act_core.tagging.network_tagger import NetworkTagger
from act_core.tagging.resuming import resuming
from act_core.tagging.scores import ClassScores
from act_core.tagging.sketch import sketch
from act_core.tagging.taught.categories import with_taught_category
from act_core.timeline import (
    SURE_SCORE,
    Alternative,
    CategoryScore,
    Failure,
    Provenance,
    Result,
    Stage,
    Timeline,
    WordAttention,
)


@dataclass(frozen=True)
class Request:
    """Options, with the speech model that they ask for."""

    options: Options
    whisper_folder: Path | None
    attention: bool = True

    @classmethod
    def of(cls, options: Options, *, attention: bool = True) -> "Request":
        """A missing speech model is reported here, at once, whatever the recordings hold."""
        if options.speakers:
            find_speaker_model()
        return cls(options, find_whisper(options.speech_model) if options.speech else None, attention)


class Pipeline:
    """A model on its device. Files, batches and live listening all run through its parts."""

    def __init__(
        self, name: str, models: Sequence[Model], placement: Placement, speech_precision: str = "auto"
    ) -> None:
        """The scores of `models` are fused. The first gives the classes, the embedding and the decoder."""
        model = models[0]
        self.name = name
        self.model = model
        self.ontology = model.ontology
        self.executor = Executor(nn.ModuleList(models), placement)
        taggers = [
            NetworkTagger(one.tagger, one.ontology.ids, self.executor, one.untrained_ids) for one in models
        ]
        self.tagger = taggers[0]
        kinds = [one.config.tagger.kind if one.has_tags else UNTAGGED for one in models]
        self.taggers = TaggerGroup(taggers, kinds)
        self.tag_ids = self.taggers.class_ids if model.has_tags else model.taught_ids  # those that users see
        self.generator = CaptionGenerator(model.writer, model.ontology, model.taught_ids, self.executor)
        self._speech = SpeechStage(
            self.taggers, self.generator, self.ontology, self.executor, speech_precision
        )
        release_freed_memory()  # what loading and quantising left, which the workers' heaps cannot reuse

    def rates_hz(self, request: Request) -> list[int]:
        """The rates at which a recording must be decoded."""
        return self._speech.rates_hz(request.options)

    def run(self, recordings: Sequence[Recording], request: Request) -> list[Result]:
        if request.options.speech or any(recording.known_speech for recording in recordings):
            return [self._run_with_speech(recording, request) for recording in recordings]
        first_warning = len(self.executor.warnings)
        analyses = self._analyse(recordings, request.options)
        results = self._timelines(recordings, analyses, request)
        return [self._finished(result, first_warning) for result in results]

    def features(self, recordings: Sequence[Recording]) -> list[SoundFeatures | Failure]:
        """The scores that `run` gives as tags, and the embeddings at their full width."""
        least_decoding = Options(beam_size=1, max_words=1)
        return [
            one if isinstance(one, Failure) else SoundFeatures(_scores(one.whole), one.whole.embedding)
            for one in self._analyse(recordings, least_decoding)
        ]

    def _run_with_speech(self, recording: Recording, request: Request) -> Result:
        def caption(spooled: Recording) -> Result:
            [result] = self._timelines([spooled], self._analyse([spooled], request.options), request)
            return result

        first_warning = len(self.executor.warnings)
        result = self._speech.run(recording, caption, request.options, request.whisper_folder)
        return self._finished(result, first_warning)

    def _analyse(
        self, recordings: Sequence[Recording], options: Options
    ) -> list[RecordingAnalysis | Failure]:
        checkpoint = recordings[0].checkpoint  # only a recording on its own has one
        taggers = resuming(self.taggers, checkpoint, self.executor.placement.precision)
        return analyse(recordings, taggers, self.ontology, self.generator, options, self.executor.batch_size)

    def _timelines(
        self,
        recordings: Sequence[Recording],
        analyses: Sequence[RecordingAnalysis | Failure],
        request: Request,
    ) -> list[Result]:
        options = request.options
        analysed = [analysis for analysis in analyses if not isinstance(analysis, Failure)]
        spans = [analysis.whole for analysis in analysed]
        captions = [analysis.captions[0].caption for analysis in analysed]
        readings = iter(self.generator.other_readings(spans, options))
        attention = iter(
            self.generator.attention(spans, captions, options.style) if request.attention else []
        )
        results: list[Result] = []
        for recording, analysis in zip(recordings, analyses, strict=True):
            if isinstance(analysis, Failure):
                results.append(analysis)
            else:
                timeline = self._timeline(recording, analysis, next(readings), next(attention, []), options)
                results.append(timeline)
        return results

    def _timeline(
        self,
        recording: Recording,
        analysis: RecordingAnalysis,
        other_readings: list[Alternative],
        attention: list[WordAttention],
        options: Options,
    ) -> Timeline:
        whole = analysis.whole
        start_s = recording.start_s
        duration_s = analysis.measurements.duration_s
        best, *other_wordings = analysis.captions
        scores = _scores(whole)
        warnings = list(analysis.warnings)
        if not self.generator.writer.vocabulary.can_write(options.style):
            warnings.append(f"{self.name} never learnt to write labels, so this is its sentence")
        timeline = Timeline(
            path=recording.path,
            duration=duration_s,
            model=self.name,
            caption=best.caption,
            uncertain=analysis.confidence < SURE_SCORE,
            confidence=analysis.confidence,
            warnings=tuple(warnings),
            alternatives=_best_alternatives(other_wordings + other_readings, best, options.beam_size - 1),
            tags=scores.best_tags(self.ontology, options.top_tags),
            categories=() if whole.is_silent else self._categories(whole),
            attributes={**whole.attributes, **of_recording(analysis.measurements)},
            technical_notes=analysis.measurements.technical_notes,
            parts=tuple(analysis.parts),
            segments=tuple(analysis.segments),
            events=tuple(
                find_events(whole.track, self.ontology, start_s=start_s, end_s=start_s + duration_s)
            ),
            attention=tuple(replace(word, start=start_s + word.start) for word in attention),
            embedding=None if whole.embedding is None else sketch(whole.embedding),
            provenance=self._provenance(options, has_embedding=whole.embedding is not None),
            audio_checksum=analysis.measurements.checksum,
        )
        if self.model.has_tags or whole.is_silent:
            return timeline
        taught = ClassScores.of(self.tag_ids, scores)
        return without_own_tags(timeline, taught, self.ontology, options.top_tags)

    def _categories(self, whole: TaggedSpan) -> tuple[CategoryScore, ...]:
        categories = best_categories(whole.scores, whole.categories)
        return with_taught_category(categories, whole.scores, self.ontology, self.model.taught_ids)

    def _provenance(self, options: Options, *, has_embedding: bool) -> dict[Stage, Provenance]:
        precision = {"precision": self.executor.placement.precision}
        search = {"beam_size": options.beam_size, "max_words": options.max_words, "style": options.style}
        provenance = {
            Stage.TAGS: Provenance(
                self.name,
                self.taggers.weights_hash,
                {"top_tags": options.top_tags, "track": options.track} | precision,
            ),
            Stage.CAPTIONS: Provenance(self.name, self.generator.weights_hash, search),
        }
        if has_embedding:
            provenance[Stage.EMBEDDING] = Provenance(self.name, self.taggers.encoder_hash, precision)
        return provenance

    def _finished(self, result: Result, first_warning: int) -> Result:
        if isinstance(result, Failure):
            return result
        warnings = (*result.warnings, *self.executor.warnings[first_warning:])
        return described(replace(result, warnings=warnings))


def _scores(whole: TaggedSpan) -> ClassScores:
    return ClassScores.of(whole.scores.class_ids, {ids.SILENCE: 1}) if whole.is_silent else whole.scores


def _best_alternatives(
    candidates: Sequence[Alternative], best: Alternative, count: int
) -> tuple[Alternative, ...]:
    distinct: dict[str, Alternative] = {}
    for candidate in sorted(candidates, key=lambda candidate: candidate.score, reverse=True):
        if candidate.caption != best.caption:
            distinct.setdefault(candidate.caption, candidate)
    return tuple(distinct.values())[:count]
