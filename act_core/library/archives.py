"""Records for archives' catalogues: PBCore 2.1 and Dublin Core. Each says who wrote its text."""

import mimetypes
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from act_core.formats.times import timestamp
from act_core.library.record import Record
from act_core.text import one_line
from act_core.timeline import Timeline

PBCORE = "http://www.pbcore.org/PBCore/PBCoreNamespace.html"
_DUBLIN_CORE = {
    "xmlns:oai_dc": "http://www.openarchives.org/OAI/2.0/oai_dc/",
    "xmlns:dc": "http://purl.org/dc/elements/1.1/",
}
_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>\n'

Entry = tuple[Record, Timeline | None]


def authorship(model: str | None, *, reviewed: bool) -> str:
    if not model:
        return "Written by a person"
    review = "reviewed" if reviewed else "not reviewed"
    return f"Machine-made by ACT Captioner, model {model}; {review} by a person"


def pbcore(entries: Iterable[Entry], *, single: bool) -> Iterator[str]:
    documents = (_pbcore_document(record, timeline) for record, timeline in entries if record.caption)
    return _xml(documents, None if single else ("pbcoreCollection", f' xmlns="{PBCORE}"'))


def dublin_core(entries: Iterable[Entry], *, single: bool) -> Iterator[str]:
    documents = (_dublin_core_document(record) for record, _ in entries if record.caption)
    return _xml(documents, None if single else ("records", ""))


def _pbcore_document(record: Record, timeline: Timeline | None) -> Element:
    document = Element("pbcoreDescriptionDocument", xmlns=PBCORE)
    _add(document, "pbcoreIdentifier", str(record.id), source="ACT Captioner library")
    _add(document, "pbcoreTitle", record.name, titleType="File name")
    for tag in record.tags:
        _add(document, "pbcoreSubject", tag, annotation=_of_tags(record))
    _add(
        document,
        "pbcoreDescription",
        record.caption,
        descriptionType="Summary",
        annotation=_of_caption(record),
    )
    edited = record.edits.segments is not None
    for segment in timeline.segments if timeline and (edited or len(timeline.segments) > 1) else ():
        note = authorship(record.model, reviewed=edited) + (", who edited the segments" if edited else "")
        times = {"startTime": timestamp(segment.start), "endTime": timestamp(segment.end)}
        _add(
            document,
            "pbcoreDescription",
            segment.caption,
            descriptionType="Segment",
            annotation=note,
            **times,
        )
    file = SubElement(document, "pbcoreInstantiation")
    _add(file, "instantiationIdentifier", record.name, source="File name")
    _add(file, "instantiationDigital", _media_type(record))
    _add(file, "instantiationLocation", record.path)
    _add(file, "instantiationMediaType", "Sound")
    _add(file, "instantiationFileSize", str(record.size), unitsOfMeasure="bytes")
    if record.duration is not None:
        _add(file, "instantiationDuration", timestamp(record.duration))
    return document


def _dublin_core_document(record: Record) -> Element:
    document = Element("oai_dc:dc", _DUBLIN_CORE)
    _add(document, "dc:title", record.name)
    for tag in record.tags:
        _add(document, "dc:subject", tag)
    _add(document, "dc:description", record.caption)
    subjects = f" Subjects: {_of_tags(record)}." if record.tags else ""
    _add(document, "dc:description", f"Description: {_of_caption(record)}.{subjects}")
    _add(document, "dc:type", "Sound")
    _add(document, "dc:format", _media_type(record))
    _add(document, "dc:identifier", Path(record.path).as_uri())
    return document


def _of_caption(record: Record) -> str:
    return authorship(record.caption_by, reviewed=record.reviewed)


def _of_tags(record: Record) -> str:
    return authorship(record.tags_by, reviewed=record.edits.tags is not None)


def _media_type(record: Record) -> str:
    return mimetypes.guess_type(f"a{Path(record.path).suffix}")[0] or "application/octet-stream"


def _add(parent: Element, name: str, text: str, **attributes: str) -> None:
    SubElement(parent, name, {key: one_line(value) for key, value in attributes.items()}).text = one_line(
        text
    )


def _xml(documents: Iterable[Element], root: tuple[str, str] | None) -> Iterator[str]:
    yield _DECLARATION + (f"<{root[0]}{root[1]}>\n" if root else "")
    for document in documents:
        indent(document)
        yield tostring(document, encoding="unicode") + "\n"
    yield f"</{root[0]}>\n" if root else ""
