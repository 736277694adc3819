"""What is on a long recording: the decoder's captions of its parts, with facts from its transcript."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from act_core.formats.languages import LANGUAGE_NAMES
from act_core.formats.time_index import TimeIndex
from act_core.formats.times import clock
from act_core.formats.topics import Keywords, keywords_in
from act_core.text import count_of
from act_core.timeline import SURE_SCORE, Description, Segment, Speech, Timeline

MOST_LISTED = 15
LEAST_LANGUAGE_SHARE = 0.05  # of the speech: a stray line is more likely misjudged than foreign


class IndexPoint(NamedTuple):
    """A part, with what is said in it."""

    part: Segment
    speech: Sequence[Speech]
    keywords: Keywords

    @property
    def title(self) -> str:
        """Such as "A woman speaks, 1 voice"."""
        voices = voices_in(self.speech)
        return f"{self.part.caption}, {count_of(len(voices), 'voice')}" if voices else self.part.caption


def index_points(timeline: Timeline) -> Iterator[IndexPoint]:
    """A line belongs to the part that holds its middle."""
    speech, words = TimeIndex(timeline.speech), TimeIndex(timeline.words)
    for part in timeline.parts:
        lines = [line for line in speech.during(part) if part.start <= (line.start + line.end) / 2 < part.end]
        yield IndexPoint(part, lines, keywords_in(lines, words.during(part)))


def described(timeline: Timeline) -> Timeline:
    """With the description that its parts and its speech now give."""
    if not timeline.parts:
        return replace(timeline, description=None)
    voices, languages = voices_in(timeline.speech), languages_in(timeline.speech)
    topics, names = keywords_in(timeline.speech, timeline.words)
    spoken = " and ".join(LANGUAGE_NAMES.get(code, code) for code in languages)
    sentences = [
        _listed(timeline.parts),
        spoken and f"{count_of(len(voices), 'voice') if voices else 'Speech'}, in {spoken}",
        topics and f"Topics: {', '.join(topics)}",
        names and f"Names: {', '.join(names)}",
    ]
    text = " ".join(f"{sentence}." for sentence in sentences if sentence)
    return replace(timeline, description=Description(text, voices, languages, topics, names))


def overview_of(timeline: Timeline) -> str:
    """The description's text, unless it would only repeat the caption."""
    says_more = len(timeline.parts) > 1 or timeline.speech
    return timeline.description.text if timeline.description and says_more else ""


def voices_in(speech: Sequence[Speech]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(line.speaker for line in speech if line.speaker))


def languages_in(speech: Sequence[Speech]) -> tuple[str, ...]:
    """With the most spoken first."""
    characters: Counter[str] = Counter()
    for line in speech:
        characters[line.language] += len(line.text)
    least = LEAST_LANGUAGE_SHARE * characters.total()
    return tuple(code for code, count in characters.most_common() if code and count >= least)


def _listed(parts: Sequence[Segment]) -> str:
    listed = [f"{clock(part.start)} {_marked(part)}" for part in parts[:MOST_LISTED]]
    if rest := parts[MOST_LISTED:]:
        listed.append(f"and {count_of(len(rest), 'more part')}")
    return "; ".join(listed)


def _marked(part: Segment) -> str:
    caption = part.caption.rstrip(".")
    return caption if part.confidence >= SURE_SCORE else f"{caption} (uncertain)"
