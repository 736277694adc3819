"""Gather what the library knows about a sound's category."""

import json
import os
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import Any

from act_core.formats import ucs
from act_core.library.categories.suggestion import FOLDER_WEIGHTS, Clues, Evidence
from act_core.library.categories.titles import without_titles
from act_core.library.database import Database
from act_core.library.record import Record
from act_core.library.rename_journal import RenameJournal
from act_core.library.search.ranks import join_by_rank
from act_core.ontology import Category, find_category

TAGS_SHARE = 0.3  # of the audio's probabilities, beside those of the tagger's own categories


def clues_of(database: Database, record: Record, stored: Mapping[str, Any]) -> Clues:
    """`stored` has the fields of the sound's stages."""
    # A name that the app made up only repeats an earlier suggestion, so the name before it is used.
    given_path = RenameJournal(database).given_path(record.path)
    compared = json.loads(database.value("SELECT compared FROM sounds WHERE id = ?", record.id))
    clues = Clues(
        settled=_settled(record, has_users_name=ucs.parse_name(given_path) is not None),
        users_words=_users_words(record),
        name=PurePath(given_path).stem,
        description=" ".join(record.file_info.texts) if record.file_info else "",
        folders=_folders(database, given_path),
        neighbours=_by_category(compared.get("votes", {})),
        audio=_audio(record, stored, compared.get("clap", [])),
    )
    return without_titles(clues, record.duration or 0, is_speech="Speech" in record.model_tags[:1])


def _settled(record: Record, *, has_users_name: bool) -> tuple[Category, Evidence] | None:
    name = ucs.parse_name(record.path) if has_users_name else None
    candidates = (
        (record.chosen_category, Evidence.CHOICE),
        (name and name.category, Evidence.UCS_NAME),
        (record.file_info and find_category(record.file_info.cat_id), Evidence.UCS_METADATA),
        (_accepted(record), Evidence.ACCEPTED),
    )
    return next(((category, evidence) for category, evidence in candidates if category), None)


def _accepted(record: Record) -> Category | None:
    edits = record.edits
    if edits.has_own_words or not edits.tags_by:
        return None
    # Version 0.1.0 showed the category of the tags, and kept only them.
    return find_category(edits.accepted_category or "") or ucs.suggest(record.tags)


def _users_words(record: Record) -> str:
    """Of the tags, those that the user added, or if there are none, those that the user kept."""
    words = [] if record.caption_by is not None else [record.caption]
    if record.tags_by is None:
        words += [tag for tag in record.tags if tag not in record.model_tags] or record.tags
    return "; ".join(words)


def _folders(database: Database, path: str) -> list[str]:
    """Up to the folder that was added, since those above it, like the user's "Music", say nothing."""
    parents = PurePath(path).parents[: len(FOLDER_WEIGHTS)]
    query = "SELECT 1 FROM folders WHERE added AND path = ?"
    added = [parent for parent in PurePath(path).parents if database.value(query, os.fsencode(parent))]
    top = added[-1] if added else PurePath(path).parent
    return [one.name for one in parents if one.is_relative_to(top) and one.parent != Path.home()]


def _audio(record: Record, stored: Mapping[str, Any], clap: list[str]) -> dict[Category, float]:
    scores = {one["cat_id"]: one["score"] for one in stored.get("categories", ())}
    if clap:  # it gives no probabilities, so the tagger's go to the categories that lead in both
        falling = [*scores.values(), min(scores.values(), default=0) / 2]
        scores = dict(zip(join_by_rank(scores, clap), falling, strict=False))
    removed = {ucs.suggest([tag]) for tag in record.model_tags if tag not in record.tags}
    tags_share = TAGS_SHARE if scores else 1
    chances: dict[Category, float] = defaultdict(float)
    for category, score in _by_category(scores).items():
        if category not in removed:
            chances[category] += (1 - tags_share) * score
    if of_tags := ucs.suggest([tag for tag in record.model_tags if tag in record.tags]):
        chances[of_tags] += tags_share * (record.confidence or 0)
    return chances


def _by_category(by_cat_id: Mapping[str, float]) -> dict[Category, float]:
    return {category: value for cat_id, value in by_cat_id.items() if (category := find_category(cat_id))}
