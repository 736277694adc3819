"""A person's corrections to a transcript. They are kept by time, so they fit a later transcript too."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, Self

from act_core.formats.time_index import TimeIndex
from act_core.text import one_line
from act_core.timeline import Speech, SpokenWord

TOLERANCE_S = 0.11  # by which neighbouring lines may overlap
JUTTING_S = 0.05  # of a lone word lies inside the corrected line, if it is that line's


@dataclass(frozen=True)
class Stretch:
    start: float
    end: float


@dataclass(frozen=True)
class Turn(Stretch):
    speaker: str | None


@dataclass(frozen=True)
class TranscriptEdits:
    """Each field is in order of time."""

    erased: tuple[Stretch, ...] = ()  # where the model's words are not used
    written: tuple[Speech, ...] = ()  # without speakers
    turns: tuple[Turn, ...] = ()  # where a person named, merged or changed the speaker

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        return cls(
            tuple(Stretch(**stretch) for stretch in stored["erased"]),
            tuple(Speech(**line) for line in stored["written"]),
            tuple(Turn(**turn) for turn in stored["turns"]),
        )

    def applied_to(self, speech: Sequence[Speech], words: Sequence[SpokenWord]) -> tuple[Speech, ...]:
        """The model's lines, corrected."""
        erased, spoken, models, turns = (
            TimeIndex(self.erased),
            TimeIndex(words),
            TimeIndex(speech),
            TimeIndex(self.turns),
        )
        lines = [part for line in speech for part in _unerased(line, erased.during(line), spoken)]
        for line in self.written:
            replaced = models.most_during(line)
            lines.append(replace(line, speaker=replaced.speaker if replaced else None))
        return tuple(
            replace(line, speaker=turn.speaker) if (turn := turns.at(_middle(line))) else line
            for line in sorted(lines, key=_wording)
        )

    def revised(
        self, speech: Sequence[Speech], words: Sequence[SpokenWord], wanted: Sequence[Speech]
    ) -> Self:
        """The edits that turn the model's lines into `wanted`. Earlier corrections stay edits."""
        wanted = sorted(wanted, key=_wording)
        wordings = set(map(_wording, wanted))
        gone = [line for line in self.applied_to(speech, words) if _wording(line) not in wordings]
        erased = {*self.erased, *(Stretch(line.start, line.end) for line in gone)}
        edits = replace(
            self,
            erased=tuple(sorted(erased, key=lambda stretch: (stretch.start, stretch.end))),
            written=tuple(line for line in self.written if _wording(line) in wordings),
            turns=(),
        )
        present = set(map(_wording, edits.applied_to(speech, words)))
        added = [replace(line, speaker=None) for line in wanted if _wording(line) not in present]
        edits = replace(edits, written=tuple(sorted([*edits.written, *added], key=_wording)))
        speakers = {_wording(line): line.speaker for line in edits.applied_to(speech, words)}
        turns = []
        runs = groupby(wanted, key=lambda line: (line.speaker, line.speaker != speakers[_wording(line)]))
        for (speaker, is_changed), run in runs:
            if is_changed:
                lines = list(run)
                turns.append(Turn(lines[0].start, lines[-1].end, speaker))
        return replace(edits, turns=tuple(turns))


def _unerased(line: Speech, erased: Sequence[Stretch], spoken: TimeIndex[SpokenWord]) -> Iterator[Speech]:
    """A later transcript breaks its lines elsewhere, so part of one may be left."""
    overlap_s = _overlap_s(line, erased)
    is_covered = erased and overlap_s >= line.end - line.start - 1e-3
    if is_covered:
        return
    if overlap_s <= TOLERANCE_S:
        yield line
        return
    words = [word for word in spoken.during(line) if line.start <= _middle(word) <= line.end]
    for is_erased, run in groupby(
        words, lambda word: any(one.start <= _middle(word) <= one.end for one in erased)
    ):
        kept = list(run)
        # Two transcripts time a word differently, so the corrected line's last word may jut out of it.
        juts_out = len(kept) == 1 < len(words) and _overlap_s(kept[0], erased) > JUTTING_S
        if not (is_erased or juts_out):
            text = one_line("".join(word.text for word in kept))
            yield replace(line, start=kept[0].start, end=kept[-1].end, text=text)


def _overlap_s(timed: Speech | SpokenWord, erased: Sequence[Stretch]) -> float:
    """A line that was corrected twice was erased twice, and counts once."""
    overlap_s, reached_s = 0.0, timed.start
    for stretch in erased:
        end_s = max(reached_s, min(stretch.end, timed.end))
        overlap_s += max(0, end_s - max(reached_s, stretch.start))
        reached_s = end_s
    return overlap_s


def _middle(timed: Speech | SpokenWord) -> float:
    return (timed.start + timed.end) / 2


def _wording(line: Speech) -> tuple[float, float, str]:
    return line.start, line.end, line.text
