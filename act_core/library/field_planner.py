"""Decide which fields of one recording to write, so that nobody else's text is lost or hidden."""

from collections.abc import Iterator
from pathlib import PurePath
from typing import NamedTuple

from act_core.formats import ucs
from act_core.library.categories.suggestion import Evidence
from act_core.library.record import Change, Record
from act_core.library.skip_reasons import HAS_OTHER_TEXT, UNSURE
from act_core.library.write_journal import WriteHistory
from act_core.metadata import provenance
from act_core.metadata.container import Container
from act_core.metadata.fields import Description, Role, legible_text, role_of
from act_core.metadata.outer_tags import is_legacy_field
from act_core.ontology import Category, find_category
from act_core.text import one_line


class _Text(NamedTuple):
    """What the library would write in one role."""

    value: str
    model: str | None  # None if a person wrote it
    reviewed: bool


def fields_written_by_app(file: Container, history: WriteHistory) -> set[str]:
    """The fields that still hold the app's text. Text that it copied from an ID3v1 tag is not its own."""
    copied = {text for name, text in file.stored.items() if is_legacy_field(name)}
    return {name for name, text in file.stored.items() if history.wrote(name, text) and text not in copied}


def users_ucs_fields(file: Container, history: WriteHistory) -> ucs.UcsName | None:
    """The valid UCS category that someone else put in a file's metadata, with any FX name."""
    ours = fields_written_by_app(file, history)
    theirs = {name: text.strip() for name, text in file.fields.items() if name not in ours}
    cat_ids = [text for name, text in theirs.items() if name.upper().endswith("CATID")]
    fx_names = [text for name, text in theirs.items() if role_of(name) is Role.FX_NAME]
    category = next(filter(None, map(find_category, cat_ids)), None)
    return ucs.UcsName(category, fx_names[0] if fx_names else "") if category else None


class FieldPlanner:
    def __init__(
        self,
        record: Record,
        file: Container,
        history: WriteHistory,
        users_name: ucs.UcsName | None,
        *,
        replace: bool,
        include_unsure: bool,
    ) -> None:
        self._record = record
        self._file = file
        self._history = history
        self._replace = replace
        self._ours = fields_written_by_app(file, history)
        self._category, self._texts = _texts_of(record, users_name, include_unsure=include_unsure)
        is_guess = record.uncertain and not include_unsure
        self._withheld = {role for role, text in self._texts.items() if is_guess and text.model is not None}
        if self._category:  # it rests on more than the caption does
            self._withheld.discard(Role.CATEGORY)
        # A category that the file already has needs no more fields, nor a title from another source.
        is_in_file = Evidence.UCS_METADATA in record.suggestion.evidence
        self._left_alone = {Role.CATEGORY, Role.FX_NAME} if is_in_file else set()
        self._targets: dict[str, str | None] = {}  # what each field that the app manages should hold

    def changes(self) -> Iterator[Change]:
        """What is skipped and why, and then the changes."""
        if self._withheld:
            yield self._skip("caption", None, self._record.caption, UNSURE)
        yield from self._choose_targets()
        self._set_provenance()
        changes = {name: text for name, text in self._targets.items() if text != self._file.stored.get(name)}
        if changes:
            required = self._file.required_with(changes)
            changes |= {name: text for name, text in required.items() if name not in changes}
        for name, text in changes.items():
            old = self._file.fields.get(name)
            yield Change(self._record.id, self._record.path, name, old, legible_text(text))

    def _choose_targets(self) -> Iterator[Change]:
        """Yields a skipped change for each role in which someone else's text is kept."""
        fitted = self._fit(self._description())
        their_roles = set()  # those in which the file will hold only someone else's text
        for role in self._texts:
            if role in self._withheld | self._left_alone:
                continue
            wanted = {name: text for name, text in fitted.items() if role_of(name) is role}
            theirs = self._their_texts(role, wanted)
            if wanted and theirs and not self._may_replace(role):
                place = next(iter(theirs))
                yield self._skip(place, theirs[place], self._texts[role].value, HAS_OTHER_TEXT)
                wanted = self._beside_their_text(role, wanted, theirs)
                if not wanted:
                    their_roles.add(role)
            elif role is Role.FX_NAME and their_roles & {Role.DESCRIPTION, Role.CATEGORY}:
                wanted = {}  # it would be a second description, or the title for another category
            self._set_targets(role, wanted)

    def _description(self) -> Description:
        values = {role: text.value for role, text in self._texts.items()}
        return Description(
            values[Role.DESCRIPTION], values[Role.KEYWORDS], self._category, values[Role.FX_NAME]
        )

    def _fit(self, description: Description) -> dict[str, str]:
        return self._file.fit(description, replace=self._replace)

    def _their_texts(self, role: Role, wanted: dict[str, str]) -> dict[str, str]:
        """What someone else wrote in a role, in any of the file's places, unless it says the same."""
        return {
            name: text
            for name, text in self._file.texts_in(role).items()
            if name not in self._ours and text not in wanted.values()
        }

    def _may_replace(self, role: Role) -> bool:
        """A valid UCS category gives way only to one that the user chose."""
        if role in (Role.CATEGORY, Role.FX_NAME) and users_ucs_fields(self._file, self._history):
            return self._replace and self._record.chosen_category is not None
        return self._replace

    def _beside_their_text(
        self, role: Role, wanted: dict[str, str], theirs: dict[str, str]
    ) -> dict[str, str]:
        """No further field is filled. The app's own are updated, or emptied if a guess hides their text."""
        ours = {name: text for name, text in wanted.items() if name in self._ours}
        # Replacing would have overwritten these places, so the user has not chosen the guess over them.
        if self._texts[role].model is not None and theirs.keys() & wanted.keys():
            return {name: text for name, text in ours.items() if self._history.original(name)}
        return ours

    def _set_targets(self, role: Role, wanted: dict[str, str]) -> None:
        for name in self._file.stored:
            if name in self._ours and role_of(name) is role:
                self._targets[name] = self._history.original(name)  # unless it is still wanted
        self._targets |= wanted

    def _set_provenance(self) -> None:
        stored = self._file.stored
        notes = self._file.texts_in(Role.PROVENANCE)
        has_changes = any(text != stored.get(name) for name, text in self._targets.items())
        if not (has_changes or notes or self._replace):
            return  # the note alone is not worth a new checksum
        after = {name: text for name, text in {**stored, **self._targets}.items() if text}
        statements = provenance.statements_still_true(next(iter(notes.values()), ""), set(after.values()))
        for role, text in self._texts.items():
            if not any(role_of(name) is role and new == text.value for name, new in self._targets.items()):
                continue
            statements.pop(role, None)
            if text.model is not None:
                model = one_line(PurePath(text.model).name)
                statements[role] = provenance.statement(role, text.value, model, reviewed=text.reviewed)
        self._targets |= dict.fromkeys(name for name in notes if name in self._ours)
        self._targets |= self._fit(Description("", "", provenance=provenance.note_of(statements)))

    def _skip(self, field: str, old: str | None, new: str, reason: str) -> Change:
        return Change(self._record.id, self._record.path, field, old, new, skipped=reason)


def _texts_of(
    record: Record, users_name: ucs.UcsName | None, *, include_unsure: bool
) -> tuple[Category | None, dict[Role, _Text]]:
    caption = _Text(one_line(record.caption), record.caption_by, record.reviewed)
    # AudioSet's names list synonyms, as in "Caw, crow", and commas separate keywords.
    tags = [tag.partition(", ")[0] for tag in record.tags] if record.tags_by else record.tags
    tags_reviewed = record.reviewed and record.edits.tags is not None
    keywords = _Text(", ".join(dict.fromkeys(tags)), record.tags_by, tags_reviewed)

    category = record.category if include_unsure else record.sure_category
    evidence = set(record.suggestion.evidence)
    is_persons = Evidence.USERS_WORDS in evidence or (
        record.suggestion.is_filed and Evidence.ACCEPTED not in evidence
    )
    category_text = _Text(
        category.cat_id if category else "", None if is_persons else record.model, record.suggestion.is_filed
    )
    fx_name = caption._replace(value=ucs.fx_name(record.caption))
    if users_name and users_name.fx_name:
        fx_name = _Text(one_line(users_name.fx_name), None, True)
    texts = {
        Role.DESCRIPTION: caption,
        Role.KEYWORDS: keywords,
        Role.CATEGORY: category_text,
        Role.FX_NAME: fx_name,
    }
    return category, texts
