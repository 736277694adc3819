"""Records for archives' catalogues: PBCore 2.1 and Dublin Core. Each says who wrote its text."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement

from act_core.errors import CaptionerError
from act_core.formats import catalogue
from act_core.formats.catalogue import Fields, descriptions_in, other_fields, people_in, subjects_in
from act_core.formats.description import IndexPoint
from act_core.formats.languages import ISO_639_2
from act_core.formats.media_types import media_type_of
from act_core.formats.technical_notes import note_line
from act_core.formats.times import timestamp
from act_core.formats.topics import Keywords
from act_core.formats.xml_text import DECLARATION, add, add_given, serialised
from act_core.text import count_of
from act_core.timeline import Description, Segment, TechnicalNote

_PBCORE_NAMESPACE = "http://www.pbcore.org/PBCore/PBCoreNamespace.html"
_DUBLIN_CORE_NAMESPACES = {
    "xmlns:oai_dc": "http://www.openarchives.org/OAI/2.0/oai_dc/",
    "xmlns:dc": "http://purl.org/dc/elements/1.1/",
}
_TECHNICAL_NOTE = "Technical note, machine-made"
_FROM_TRANSCRIPT = "Picked from the transcript's words by ACT Captioner"
_FROM_CATALOGUE = "From the catalogue"
_JOINED = "Joined by ACT Captioner from the parts' titles and the transcript"
_NO_DESCRIPTION = "Left out, because the model was unsure and no person has reviewed it"


@dataclass(frozen=True)
class Authorship:
    model: str | None  # None if a person wrote the text
    reviewed: bool = False

    def __str__(self) -> str:
        if not self.model:
            return "Written by a person"
        review = "reviewed" if self.reviewed else "not reviewed"
        return f"Machine-made by ACT Captioner, model {self.model}; {review} by a person"


@dataclass(frozen=True)
class ArchiveItem:
    """What a catalogue may publish about one recording."""

    reference: PurePosixPath  # its identifier, unless the catalogue gives it one
    location: PurePosixPath  # within its collection, since a whole path would name the user's folders
    size: int
    duration: float | None
    caption: str  # empty if it was an unsure guess
    caption_by: Authorship
    subjects: tuple[str, ...]
    subjects_by: Authorship
    segments: tuple[tuple[Segment, Authorship], ...]
    technical_notes: tuple[TechnicalNote, ...] = ()
    fields: Fields = field(default_factory=dict)
    languages: tuple[str, ...] = ()  # Whisper's codes, with the most spoken first
    rate_hz: int | None = None
    bits: int | None = None
    channels: int | None = None
    sha256: str = ""
    audio_md5: str = ""
    description: Description | None = None
    index: tuple[tuple[IndexPoint, Authorship], ...] = ()
    described_on: str = ""  # in ISO 8601


def to_pbcore(item: ArchiveItem) -> str:
    return DECLARATION + serialised(_pbcore_document(item))


def to_dublin_core(item: ArchiveItem) -> str:
    return DECLARATION + serialised(_dublin_core_document(item))


def pbcore_collection(items: Iterable[ArchiveItem]) -> Iterator[str]:
    documents = (serialised(_pbcore_document(item)) for item in items)
    first = next(documents, None)
    if first is None:
        raise CaptionerError("there are no captioned sounds to export, and PBCore needs at least one")
    yield f'{DECLARATION}<pbcoreCollection xmlns="{_PBCORE_NAMESPACE}">\n{first}'
    yield from documents
    yield "</pbcoreCollection>\n"


def dublin_core_collection(items: Iterable[ArchiveItem]) -> Iterator[str]:
    yield f"{DECLARATION}<records>\n"
    for item in items:
        yield serialised(_dublin_core_document(item))
    yield "</records>\n"


def title_of(point: IndexPoint, author: Authorship) -> str:
    """Nothing is added to a person's own title."""
    return point.title if author.model else point.part.caption


def _pbcore_document(item: ArchiveItem) -> Element:
    """The schema fixes the order of the elements, and requires a description even if it is empty."""
    name = item.location.name
    document = Element("pbcoreDescriptionDocument", xmlns=_PBCORE_NAMESPACE)
    fields = item.fields
    add_given(document, "pbcoreAssetDate", fields.get(catalogue.DATE))
    add_given(document, "pbcoreIdentifier", fields.get(catalogue.IDENTIFIER), source="Catalogue")
    add(document, "pbcoreIdentifier", str(item.reference), source="File path")
    add_given(document, "pbcoreTitle", fields.get(catalogue.TITLE))
    add(document, "pbcoreTitle", name, titleType="File name")
    for subject in subjects_in(fields):
        add(document, "pbcoreSubject", subject, annotation=_FROM_CATALOGUE)
    for subject in item.subjects:
        add(document, "pbcoreSubject", subject, annotation=str(item.subjects_by))
    if item.description:
        _add_keywords(document, item.description)
    for text in descriptions_in(fields):
        add(document, "pbcoreDescription", text, annotation=_FROM_CATALOGUE)
    add(
        document, "pbcoreDescription", item.caption, descriptionType="Summary", annotation=_caption_note(item)
    )
    if item.description:
        add(
            document,
            "pbcoreDescription",
            item.description.text,
            descriptionType="Abstract",
            annotation=_JOINED,
        )
    for segment, author in item.segments:
        add(
            document,
            "pbcoreDescription",
            segment.caption,
            descriptionType="Segment",
            annotation=str(author),
            startTime=timestamp(segment.start),
            endTime=timestamp(segment.end),
        )
    if place := fields.get(catalogue.PLACE):
        coverage = SubElement(document, "pbcoreCoverage")
        add(coverage, "coverage", place)
        add(coverage, "coverageType", "Spatial")
    for person, role in people_in(fields):
        contributor = SubElement(document, "pbcoreContributor")
        add(contributor, "contributor", person)
        add_given(contributor, "contributorRole", role)
    if rights := fields.get(catalogue.RIGHTS):
        add(SubElement(document, "pbcoreRightsSummary"), "rightsSummary", rights)
    document.append(_pbcore_instantiation(item))
    add_given(document, "pbcoreAnnotation", fields.get(catalogue.NOTES), annotationType="Notes")
    for label, text in other_fields(fields).items():
        add(document, "pbcoreAnnotation", text, annotationType=label)
    for number, (point, author) in enumerate(item.index, start=1):
        document.append(_pbcore_part(f"{item.reference}#{number}", point, author))
    return document


def _pbcore_part(identifier: str, point: IndexPoint, author: Authorship) -> Element:
    times = {"startTime": timestamp(point.part.start), "endTime": timestamp(point.part.end)}
    part = Element("pbcorePart", times)
    add(part, "pbcoreIdentifier", identifier, source="File path and part number")
    add(part, "pbcoreTitle", point.part.caption, annotation=str(author))
    _add_keywords(part, point.keywords)
    add(part, "pbcoreDescription", title_of(point, author), annotation=str(author))
    return part


def _add_keywords(parent: Element, keywords: Description | Keywords) -> None:
    for kind, words in (("Topic", keywords.topics), ("Name", keywords.names)):
        for word in words:
            add(parent, "pbcoreSubject", word, subjectType=kind, annotation=_FROM_TRANSCRIPT)


def _pbcore_instantiation(item: ArchiveItem) -> Element:
    name = item.location.name
    instantiation = Element("pbcoreInstantiation")
    add(instantiation, "instantiationIdentifier", name, source="File name")
    add(instantiation, "instantiationDigital", media_type_of(name))
    add(instantiation, "instantiationLocation", str(item.location))
    add(instantiation, "instantiationMediaType", "Sound")
    add(instantiation, "instantiationFileSize", str(item.size), unitsOfMeasure="bytes")
    if item.duration is not None:
        add(instantiation, "instantiationDuration", timestamp(item.duration))
    add_given(instantiation, "instantiationChannelConfiguration", _channels(item))
    add_given(instantiation, "instantiationLanguage", ";".join(_languages(item)), source="ISO 639-2")
    if item.rate_hz:
        track = SubElement(instantiation, "instantiationEssenceTrack")
        add(track, "essenceTrackType", "Audio")
        add(track, "essenceTrackSamplingRate", f"{item.rate_hz / 1000:g}", unitsOfMeasure="kHz")
        add_given(track, "essenceTrackBitDepth", str(item.bits or ""))
    add_given(instantiation, "instantiationAnnotation", item.sha256, annotationType="SHA-256")
    add_given(instantiation, "instantiationAnnotation", item.audio_md5, annotationType="MD5 of the audio")
    for note in item.technical_notes:
        add(instantiation, "instantiationAnnotation", note_line(note), annotationType=_TECHNICAL_NOTE)
    return instantiation


def _dublin_core_document(item: ArchiveItem) -> Element:
    document = Element("oai_dc:dc", _DUBLIN_CORE_NAMESPACES)
    fields = item.fields
    add(document, "dc:title", fields.get(catalogue.TITLE, item.location.name))
    for subject in (*subjects_in(fields), *item.subjects):
        add(document, "dc:subject", subject)
    for text in descriptions_in(fields):
        add(document, "dc:description", text)
    add_given(document, "dc:description", item.caption)
    # Dublin Core has no attribute for authorship, so it takes a second description.
    add(document, "dc:description", _authorship_note(item))
    if item.description:
        add(document, "dc:description", f"{item.description.text} ({_JOINED}.)")
    for note in item.technical_notes:
        add(document, "dc:description", f"{_TECHNICAL_NOTE}: {note_line(note)}")
    add_given(document, "dc:description", fields.get(catalogue.NOTES))
    for label, text in other_fields(fields).items():
        add(document, "dc:description", f"{label}: {text}")
    for person, role in people_in(fields):
        add(document, "dc:contributor", f"{person} ({role})" if role else person)
    add_given(document, "dc:date", fields.get(catalogue.DATE))
    add(document, "dc:type", "Sound")
    add(document, "dc:format", media_type_of(item.location.name))
    add(document, "dc:format", _technical_facts(item))
    add_given(document, "dc:identifier", fields.get(catalogue.IDENTIFIER))
    add(document, "dc:identifier", quote(str(item.reference), errors="surrogateescape"))
    add_given(document, "dc:identifier", item.sha256 and f"sha256:{item.sha256}")
    for language in _languages(item):
        add(document, "dc:language", language)
    add_given(document, "dc:coverage", fields.get(catalogue.PLACE))
    add_given(document, "dc:rights", fields.get(catalogue.RIGHTS))
    return document


def _authorship_note(item: ArchiveItem) -> str:
    """Beside the catalogue's own description or subjects, it quotes those that it is about."""
    caption = f"Caption “{item.caption}”" if item.caption else "Caption"
    notes = [f"{caption if descriptions_in(item.fields) else 'Description'}: {_caption_note(item)}."]
    if item.subjects:
        quoted = f" “{'; '.join(item.subjects)}”" if subjects_in(item.fields) else ""
        notes.append(f"Subjects{quoted}: {item.subjects_by}.")
    return " ".join(notes)


def _technical_facts(item: ArchiveItem) -> str:
    facts = (
        timestamp(item.duration) if item.duration else "",
        f"{item.rate_hz / 1000:g} kHz" if item.rate_hz else "",
        f"{item.bits}-bit" if item.bits else "",
        _channels(item),
        f"{item.size} bytes",
    )
    return "; ".join(filter(None, facts))


def _channels(item: ArchiveItem) -> str:
    return count_of(item.channels, "channel") if item.channels else ""


def _languages(item: ArchiveItem) -> list[str]:
    return list(dict.fromkeys(ISO_639_2[code] for code in item.languages if code in ISO_639_2))


def _caption_note(item: ArchiveItem) -> str:
    if not item.caption and item.caption_by.model == "":
        return "Not captioned yet"
    return str(item.caption_by) if item.caption else _NO_DESCRIPTION
