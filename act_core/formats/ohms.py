"""A recording's index in the XML of OHMS 5.4, the Oral History Metadata Synchronizer, which Aviary reads."""

import re
import zlib
from xml.etree.ElementTree import Element, SubElement

from act_core.formats import catalogue
from act_core.formats.archives import ArchiveItem, Authorship, title_of
from act_core.formats.description import IndexPoint
from act_core.formats.languages import LANGUAGE_NAMES
from act_core.formats.times import timestamp
from act_core.formats.xml_text import DECLARATION, add, add_given, serialised
from act_core.text import printable

OPENING_LINES = 2  # of a part, for its partial transcript
_NAMESPACE = "https://www.weareavp.com/nunncenter/ohms"


def to_ohms(item: ArchiveItem) -> str:
    root = Element("ROOT", xmlns=_NAMESPACE)
    root.append(_record(item))
    return DECLARATION + serialised(root)


def _record(item: ArchiveItem) -> Element:
    """The schema fixes the order of the elements."""
    fields = item.fields
    # Aviary replaces the interview that has the same number, so it must differ between recordings.
    number = zlib.crc32(printable(f"{item.sha256}{item.reference}").encode()) >> 1
    record = Element("record", id=str(number), dt=item.described_on)
    add(record, "version", "5.4")
    date = fields.get(catalogue.DATE, "")
    is_iso = re.fullmatch(r"\d{4}-\d\d-\d\d", date)
    SubElement(record, "date", value=date if is_iso else "", format="yyyy-mm-dd")
    add_given(record, "date_nonpreferred_format", "" if is_iso else date)
    add(record, "title", fields.get(catalogue.TITLE, item.location.name))
    add_given(record, "accession", fields.get(catalogue.IDENTIFIER))
    add_given(record, "duration", timestamp(item.duration).partition(".")[0] if item.duration else "")
    for subject in catalogue.subjects_in(fields):
        add(record, "subject", subject)
    for keyword in (*item.description.topics, *item.description.names) if item.description else ():
        add(record, "keyword", keyword)
    for wanted in ("interviewee", "interviewer"):
        for person, role in catalogue.people_in(fields):
            add_given(record, wanted, person if role.lower() == wanted else "")
    add(record, "file_name", item.location.name)
    add(SubElement(record, "mediafile"), "clip_format", "audio")
    add(record, "language", LANGUAGE_NAMES.get(item.languages[0], "") if item.languages else "")
    add_given(record, "user_notes", fields.get(catalogue.NOTES))
    SubElement(record, "index").extend(_point(point, author) for point, author in item.index)
    made = item.description.text if item.description else item.caption
    add(record, "description", " ".join(catalogue.descriptions_in(fields)) or made)
    add_given(record, "rights", fields.get(catalogue.RIGHTS))
    add(record, "fmt", "audio")
    return record


def _point(point: IndexPoint, author: Authorship) -> Element:
    element = Element("point")
    add(element, "time", str(round(point.part.start)))
    add(element, "title", title_of(point, author))
    add(element, "partial_transcript", " ".join(line.text for line in point.speech[:OPENING_LINES]))
    add(element, "synopsis", f"{author}.")
    add(element, "keywords", ";".join(point.keywords.all))
    # They are optional in the schema, but Aviary's importer expects them.
    add(SubElement(element, "gpspoints"), "gps_zoom", "0")
    add(SubElement(element, "hyperlinks"), "hyperlink", "")
    return element
