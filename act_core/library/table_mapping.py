"""What each column of someone's table is for. None is left out unless the user says so."""

import re
from collections.abc import Mapping
from enum import Enum
from itertools import islice
from pathlib import PureWindowsPath

from act_core.audio.files.discovery import AUDIO_EXTENSIONS
from act_core.formats import catalogue
from act_core.formats.catalogue import MAX_NAME_CHARACTERS, field_name
from act_core.formats.sheets import Sheet
from act_core.formats.tables import TableError, column_name

OWN_FIELD = "field:"  # before a name that might otherwise mean something else
SAMPLED_ROWS = 20


class Use(Enum):
    PATH = "path"  # of the file, or of its folder
    FILE = "file"
    CAPTION = "caption"
    TAGS = "tags"
    REVIEWED = "reviewed"
    SKIP = "skip"


Target = Use | str  # a string is the name of a catalogue field
ColumnMap = Mapping[str, Target]  # by heading

ROLES = ("interviewee", "interviewer", "narrator", "speaker", "performer", "recordist", "creator")
LISTS = (catalogue.PEOPLE, catalogue.RIGHTS, catalogue.NOTES)  # they can take several columns
_HEADINGS: dict[Target, str] = {  # the earlier a heading is, the better it fits
    Use.PATH: "path file_path filepath full_path pathname folder directory",
    Use.FILE: "file_name filename file name",
    Use.CAPTION: "caption caption_predicted",
    Use.TAGS: "tags",
    Use.REVIEWED: "reviewed",
    catalogue.IDENTIFIER: """identifier reference ref reference_code reference_number ref_no shelfmark
        shelf_mark call_number catalogue_number catalog_number item_id id accession_number accession_no""",
    catalogue.TITLE: "title",
    catalogue.DATE: "date recording_date date_recorded date_of_recording recorded interview_date year",
    catalogue.PLACE: "place location recording_location recording_place coverage",
    catalogue.PEOPLE: f"people person contributor contributors speakers participants {' '.join(ROLES)}",
    catalogue.RIGHTS: """rights rights_statement access access_conditions access_restrictions restrictions
        restriction copyright licence license""",
    catalogue.NOTES: "notes note comments comment remarks",
}
_KEYS = {name for target in (Use.PATH, Use.FILE, catalogue.IDENTIFIER) for name in _HEADINGS[target].split()}
# What the app's own CSV states about a sound. Importing it again changes none of these.
_EXPORTED = """duration uncertain confidence ucs_category ucs_name caption_by model captioned_at state
    error id revision reviewed_by reviewed_at""".split()  # noqa: SIM905


def is_key(heading: str) -> bool:
    """Whether such a column says which recording a row is about."""
    return column_name(heading) in _KEYS


def is_recording_name(text: str) -> bool:
    return PureWindowsPath(text).suffix[1:].lower() in AUDIO_EXTENSIONS  # it takes either separator


def suggested_map(sheet: Sheet) -> dict[str, Target]:
    """A column that is not known becomes a field of the user's own."""
    names = {heading: column_name(heading) for heading in sheet.headings}
    targets: dict[str, Target] = {}
    if any(re.match(r"r\w{6}-", cell) for h in names if names[h] == "revision" for cell in sheet.values(h)):
        targets = {heading: Use.SKIP for heading, name in names.items() if name in _EXPORTED}
    if not {"file_name", "filename", "file", "path"} & set(names.values()):
        listing = (heading for heading in names if _lists_recordings(sheet, heading))
        if (heading := next(listing, None)) and names[heading] not in _HEADINGS[Use.PATH].split():
            targets[heading] = Use.FILE
    targets |= {heading: own_field(heading) for heading in _misleading(sheet, names)}
    for target, known in _HEADINGS.items():
        fitting = [h for name in known.split() for h in names if names[h] == name and h not in targets]
        if target not in targets.values():
            targets |= dict.fromkeys(fitting if target in LISTS else fitting[:1], target)
    return {heading: targets.get(heading) or own_field(heading) for heading in names}


def own_field(heading: str) -> str:
    return field_name(heading.removeprefix(OWN_FIELD)[:MAX_NAME_CHARACTERS].strip("= ") or "Unnamed")


def with_choices(sheet: Sheet, choices: Mapping[str, str]) -> dict[str, Target]:
    """The suggested map, with what a user typed for some headings, such as "caption" or "skip"."""
    targets = suggested_map(sheet)
    headings = {heading.casefold(): heading for heading in targets}
    for typed, choice in choices.items():
        if not (heading := headings.get(typed.strip().casefold())):
            raise TableError(f"{sheet.path}: it has no column {typed!r}, but has {', '.join(targets)}")
        uses = {use.value: use for use in Use}
        targets[heading] = uses.get(choice.strip().lower()) or own_field(choice)
    return targets


def _misleading(sheet: Sheet, names: Mapping[str, str]) -> list[str]:
    """Beside "Box", "Folder" is a paper one. Beside a column of recordings, "Name" is something else's."""
    listing = {names[heading] for heading in names if _lists_recordings(sheet, heading)}
    misleading = {"folder": "box" in names.values(), "name": listing and "name" not in listing}
    return [heading for heading, name in names.items() if misleading.get(name)]


def _lists_recordings(sheet: Sheet, heading: str) -> bool:
    sample = list(islice(sheet.values(heading), SAMPLED_ROWS))
    return 2 * sum(map(is_recording_name, sample)) > len(sample)
