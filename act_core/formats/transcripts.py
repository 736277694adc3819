"""A transcript to read, or for an oral history's player: text, DOCX, and WebVTT with voices."""

import heapq
import html
import io
from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from act_core.formats import catalogue
from act_core.formats.catalogue import Fields
from act_core.formats.line_breaks import ends_sentence
from act_core.formats.times import timestamp
from act_core.formats.told_sounds import told_sounds
from act_core.text import one_line
from act_core.timeline import Timeline

PARAGRAPH_PAUSE_S = 3
EARLY_S = 1
PARAGRAPH_S = 45  # a longer paragraph ends with its sentence
HEAD_FIELDS = (catalogue.IDENTIFIER, catalogue.DATE, catalogue.PLACE, catalogue.PEOPLE, catalogue.RIGHTS)
LONGEST_PROPERTY = 255  # of a DOCX, in characters


class _Entry(NamedTuple):
    start: float
    end: float
    text: str
    speaker: str | None = None
    is_sound: bool = False
    is_heading: bool = False

    @property
    def clock(self) -> str:
        return f"[{timestamp(round(self.start)).partition('.')[0]}]"


def to_text(timeline: Timeline, fields: Fields, *, sounds: bool) -> str:
    paragraphs = map(_plain_text, _paragraphs(timeline, sounds))
    head = "\n".join([_title(timeline, fields), *_facts(timeline, fields)])
    description = [timeline.description.text] if timeline.description else []
    return "\n\n".join([head, *description, *paragraphs]) + "\n"


def to_docx(timeline: Timeline, fields: Fields, *, sounds: bool) -> bytes:
    from docx import Document  # it is slow to import

    document = Document()
    title = _title(timeline, fields)
    properties = document.core_properties
    properties.title, properties.author, properties.comments = title[:LONGEST_PROPERTY], "", ""
    document.add_heading(title)
    if facts := _facts(timeline, fields):
        document.add_paragraph("\n".join(facts))
    if timeline.description:
        document.add_paragraph(one_line(timeline.description.text))
    for entry in _paragraphs(timeline, sounds):
        if entry.is_heading:
            document.add_heading(f"{entry.clock} {one_line(entry.text)}", level=2)
            continue
        paragraph = document.add_paragraph(f"{entry.clock} ")
        if entry.speaker:
            paragraph.add_run(f"{one_line(entry.speaker)}: ", "Strong")
        paragraph.add_run(one_line(entry.text), "Emphasis" if entry.is_sound else None)
    file = io.BytesIO()
    document.save(file)
    return _undated(file)


def to_voiced_vtt(timeline: Timeline, *, sounds: bool) -> str:
    """A cue for each line, with the times of its words and none of the limits of subtitles."""
    cues = []
    for entry in _entries(timeline, sounds):
        voice = f"<v {html.escape(entry.speaker, quote=False)}>" if entry.speaker else ""
        times = f"{timestamp(entry.start)} --> {timestamp(max(entry.end, entry.start + 0.001))}"
        cues.append(f"{times}\n{voice}{html.escape(entry.text, quote=False)}\n\n")
    return "WEBVTT\n\n" + "".join(cues)


def _plain_text(entry: _Entry) -> str:
    if entry.is_heading:
        return f"== {entry.clock} {entry.text} =="
    return f"{entry.clock} {entry.speaker}: {entry.text}" if entry.speaker else f"{entry.clock} {entry.text}"


def _title(timeline: Timeline, fields: Fields) -> str:
    return one_line(fields.get(catalogue.TITLE) or PurePath(timeline.path or "Transcript").name)


def _facts(timeline: Timeline, fields: Fields) -> list[str]:
    """A transcript travels alone, so it says which recording it is of, and who may read it."""
    facts = {catalogue.label_of(name): fields[name] for name in HEAD_FIELDS if name in fields}
    if catalogue.TITLE in fields:
        facts["File"] = _title(timeline, {})
    return [one_line(f"{label}: {text}") for label, text in facts.items()]


def _entries(timeline: Timeline, sounds: bool) -> Iterator[_Entry]:
    lines = (_Entry(line.start, line.end, line.text, line.speaker) for line in timeline.speech)
    told = (
        _Entry(sound.start, sound.end, f"[{sound.text}]", is_sound=True)
        for sound in (told_sounds(timeline) if sounds else ())
        if not sound.is_continuation
    )
    return heapq.merge(told, lines, key=lambda entry: entry.start)


def _paragraphs(timeline: Timeline, sounds: bool) -> list[_Entry]:
    paragraphs: list[_Entry] = []
    parts = timeline.parts if len(timeline.parts) > 1 else ()
    headings = (_Entry(part.start, part.end, part.caption, is_heading=True) for part in parts)
    # A line that begins just before its part still comes under that heading.
    in_order = heapq.merge(
        headings, _entries(timeline, sounds), key=lambda entry: entry.start - EARLY_S * entry.is_heading
    )
    for entry in in_order:
        if paragraphs and _continues(last := paragraphs[-1], entry):
            paragraphs[-1] = last._replace(end=entry.end, text=f"{last.text} {entry.text}")
        else:
            paragraphs.append(entry)
    return paragraphs


def _continues(paragraph: _Entry, entry: _Entry) -> bool:
    if (
        any(one.is_sound or one.is_heading for one in (paragraph, entry))
        or entry.speaker != paragraph.speaker
    ):
        return False
    longest_s = PARAGRAPH_S if ends_sentence(paragraph.text) else 2 * PARAGRAPH_S
    return entry.start - paragraph.end < PARAGRAPH_PAUSE_S and paragraph.end - paragraph.start < longest_s


def _undated(archive: io.BytesIO) -> bytes:
    """Without the time of writing, so that the same transcript gives the same checksum."""
    file = io.BytesIO()
    with ZipFile(archive) as dated, ZipFile(file, "w") as undated:
        for name in dated.namelist():
            undated.writestr(ZipInfo(name), dated.read(name), ZIP_DEFLATED)
    return file.getvalue()
