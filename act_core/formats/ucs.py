"""The Universal Category System: a category for a sound's tags, and a file name in its style."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePath

from act_core.ontology import Category, audioset, find_category
from act_core.timeline import FUNCTION_WORDS

FX_NAME_LENGTH = 25
MAX_PART_LENGTH = 40
_VAGUE_WORDS = frozenset(["someone", "something", "person"])
_WORD = re.compile(r"[^\W_]+")  # no hyphen, since UCS reads what is before one as a VendorCategory
_UNSAFE_IN_A_PART = re.compile(r'[\s_<>:"/\\|?*\x00-\x1f]+')
_NAME = re.compile(r"(?P<cat_id>[A-Za-z]+)(?P<user_category>-[^_]*)?(?:[_ ](?P<parts>.*))?", re.DOTALL)


@dataclass(frozen=True)
class UcsName:
    """A file name's parts: CatID[-UserCategory]_FXName_CreatorID_SourceID[_UserData]."""

    category: Category
    fx_name: str
    creator: str = ""
    source: str = ""
    user_category: str = ""  # with its hyphen
    user_data: str = ""

    def stem(self, take: int | None = None) -> str:
        fx_name = self.fx_name if take is None else f"{self.fx_name} {take:02}"
        parts = [part or "NONE" for part in (fx_name, self.creator, self.source)]
        if self.user_data:
            parts.append(self.user_data)
        return "_".join([self.category.cat_id + self.user_category, *parts])


def parse_name(path: str) -> UcsName | None:
    """The parts of a file's name, if it begins with a CatID. Later parts may be missing."""
    match = _NAME.fullmatch(PurePath(path).stem)
    category = as_cat_id(match["cat_id"]) if match else None
    if not match or not category:
        return None
    parts = (match["parts"] or "").split("_", 3)
    fx_name, creator, source, user_data = parts + [""] * (4 - len(parts))
    return UcsName(category, fx_name, creator, source, match["user_category"] or "", user_data)


def chosen_category(tags: Iterable[str]) -> Category | None:
    """The category of the first tag that is a CatID."""
    return next(filter(None, map(as_cat_id, tags)), None)


def as_cat_id(word: str) -> Category | None:
    """Case is ignored, except in a CatID such as RAIN or MIX, which is also an ordinary word."""
    category = find_category(word)
    return None if category and category.cat_id.isupper() and word != category.cat_id else category


def suggest(tags: Sequence[str]) -> Category | None:
    """The category for a sound's tags, which are ordered best first.

    A tag that is a CatID decides. Otherwise the first tag that has a category does, or rather the most
    specific kind of it that is among the tags.
    """
    if chosen := chosen_category(tags):
        return chosen
    ontology = audioset()
    classes = list(filter(None, map(ontology.find, tags)))
    for sound_class in classes:
        kinds = [other for other in classes if sound_class.mid in other.implies]
        most_specific = max(kinds, key=lambda kind: len(kind.implies), default=sound_class)
        if category := ontology.category(most_specific.mid):
            return category
    return None


def fx_name(caption: str, length: int = FX_NAME_LENGTH) -> str:
    """A short title: "A dog barks while cars pass by" gives "Dog Barks Cars Pass"."""
    words = _WORD.findall(caption.replace(" at length", "").replace("'", "").replace("’", ""))
    content_words = [word for word in words if word.lower() not in FUNCTION_WORDS | _VAGUE_WORDS]
    name = ""
    for word in content_words or words:
        if name and len(name) + 1 + len(word) > length:
            break
        name = f"{name} {word[0].upper()}{word[1:length]}".strip()
    return name


def name_part(text: str) -> str:
    """The text without underscores, or any character that some file system refuses."""
    return _UNSAFE_IN_A_PART.sub(" ", text).strip(" .")[:MAX_PART_LENGTH]
