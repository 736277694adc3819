"""The fields of a catalogue record. The standard ones are named in lower case, and a user's own as typed."""

import re
from collections.abc import Mapping

from act_core.errors import CaptionerError
from act_core.text import one_line

STANDARD_FIELDS = ("identifier", "title", "date", "place", "people", "rights", "notes")
IDENTIFIER, TITLE, DATE, PLACE, PEOPLE, RIGHTS, NOTES = STANDARD_FIELDS
MAX_NAME_CHARACTERS = 100

Fields = Mapping[str, str]

# Fields of the user's own for which the archive formats have an element.
_DESCRIPTIONS = ("description", "abstract", "summary", "scope and content")
_SUBJECTS = ("subject", "subjects", "keyword", "keywords", "topics")
_PERSON = re.compile(r"(?P<name>.+) \((?P<role>[^\W\d][^()\d]*)\)")  # "(1902-1988)" is no role


def field_name(typed: str) -> str:
    name = one_line(typed.replace("=", " ").replace('"', "'"))  # or a query could not name it
    if not name or len(name) > MAX_NAME_CHARACTERS:
        raise CaptionerError(f"A field's name must have from 1 to {MAX_NAME_CHARACTERS} characters")
    return name.lower() if name.lower() in STANDARD_FIELDS else name


def label_of(name: str) -> str:
    return name.capitalize() if name in STANDARD_FIELDS else name


def own_fields(fields: Fields) -> dict[str, str]:
    return {name: text for name, text in fields.items() if name not in STANDARD_FIELDS}


def descriptions_in(fields: Fields) -> list[str]:
    return [text for name, text in fields.items() if name.casefold() in _DESCRIPTIONS]


def subjects_in(fields: Fields) -> list[str]:
    lists = (text for name, text in fields.items() if name.casefold() in _SUBJECTS)
    return [subject.strip() for text in lists for subject in text.split(";") if subject.strip()]


def other_fields(fields: Fields) -> dict[str, str]:
    """The user's own, apart from descriptions and subjects."""
    placed = _DESCRIPTIONS + _SUBJECTS
    return {name: text for name, text in own_fields(fields).items() if name.casefold() not in placed}


def people_in(fields: Fields) -> list[tuple[str, str]]:
    """Each name with any role, from such as "Ann Lee (interviewer); Bo Diaz"."""
    people = filter(None, map(str.strip, fields.get(PEOPLE, "").split(";")))
    return [(m["name"], m["role"]) if (m := _PERSON.fullmatch(one)) else (one, "") for one in people]
