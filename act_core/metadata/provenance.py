"""The note in a file that says which of its text is machine-made."""

import re
from collections.abc import Collection, Mapping

from act_core.metadata.fields import Role

_STATEMENT = re.compile(
    rf'Machine-made (?P<role>{"|".join(Role)}): "(?P<text>.*?)" '
    r"\(ACT Captioner, .*?reviewed(?: by a person)?\)\."
)


def statement(role: Role, text: str, model: str, *, reviewed: bool) -> str:
    """It quotes the text, so that it stays true if another program changes the field."""
    review = "reviewed by a person" if reviewed else "not reviewed"
    return f'Machine-made {role}: "{text}" (ACT Captioner, model {model}, {review}).'


def statements_still_true(note: str, texts: Collection[str]) -> dict[Role, str]:
    """The statements of an earlier note that quote one of these texts."""
    return {Role(match["role"]): match[0] for match in _STATEMENT.finditer(note) if match["text"] in texts}


def note_of(statements: Mapping[Role, str]) -> str:
    return " ".join(statements[role] for role in Role if role in statements)
