"""Read a model's card, for the terms that other models inherit from it."""

import re
import textwrap
from pathlib import Path

from act_core.model_store.catalogue import CARD


def read_card(folder: Path) -> str:
    """Empty if the model has none."""
    try:
        return (folder / CARD).read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""


def quoted(text: str) -> str:
    """In Markdown."""
    return textwrap.indent(text, "> ", lambda _: True)


def terms_of(folder: Path) -> str:
    """The card's "Terms" section or, if it has none, all that follows its title."""
    card = read_card(folder)
    section = re.search(r"^## Terms\n(.*?)(?=^## |\Z)", card, re.MULTILINE | re.DOTALL)
    return (section[1] if section else card.partition("\n")[2]).strip()
