"""Text about the library that the window and the command line show."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from datetime import datetime
from pathlib import PurePath

from act_core.errors import CaptionerError
from act_core.formats.archives import Authorship
from act_core.formats.catalogue import STANDARD_FIELDS
from act_core.formats.sheets import Sheet
from act_core.formats.times import clock
from act_core.library.batch import BatchProgress
from act_core.library.fixity import Verdict
from act_core.library.merging import Merge
from act_core.library.record import Change, Presence, Record, State
from act_core.library.skip_reasons import HasOtherText
from act_core.library.table_mapping import Target, Use
from act_core.options import Options
from act_core.text import count_of, one_line

BY_A_PERSON = "✎ "  # before a segment or a spoken line that a person wrote
_USES = {
    Use.PATH: "The file's path or folder",
    Use.FILE: "The file's name",
    Use.CAPTION: "Caption",
    Use.TAGS: "Tags",
    Use.REVIEWED: "Reviewed",
    Use.SKIP: "Do not import",
}
MAKE_THE_SOUND = "Make the sound now. Listening ends when you pause."


def status_of(record: Record) -> str:
    if record.presence is not Presence.HERE:
        review = ", edited" if record.edits.edited else ", accepted" if record.reviewed else ""
        return record.presence.capitalize() + review
    if record.state is not State.DONE:
        return record.state.capitalize()
    statuses = {  # the first that applies is shown
        "Changed": record.has_unreviewed_change,
        "Edited": record.edits.edited,
        "Accepted": record.reviewed,
        "Copy": record.copy_of is not None,
        "Warning": record.warned,
        "Unsure": record.uncertain,
    }
    return next((status for status, applies in statuses.items() if applies), "Done")


def pace_of(batch: BatchProgress) -> str:
    left_s = batch.seconds_left
    if left_s is None:
        return ""
    decimals = 1 if batch.speed < 10 else 0  # short effects can go slower than real time
    return f"{batch.speed:.{decimals}f}× real time  ·  {clock(left_s)} left"


def origin_of(record: Record) -> str:
    """Sentences that say what made a sound's result. Empty if it has none."""
    if not record.model:
        return ""
    defaults = asdict(Options())
    settings = Options(**{name: record.settings.get(name, default) for name, default in defaults.items()})
    captions = (
        f"Captioned on {record.captioned_at[:10]} by the model {record.model}, as a {settings.style} "
        f"of up to {count_of(settings.max_words, 'word')}, with a beam size of {settings.beam_size}."
    )
    if not record.settings.get("speech"):
        return f"{captions} Speech was not transcribed."
    verb = "translated into English" if settings.translate else "transcribed"
    whisper = PurePath(settings.speech_model or "Whisper").name
    language = f"set to {settings.language}" if settings.language else "detected automatically"
    return f"{captions} Speech was {verb} by {whisper}, with its language {language}."


def author_of(record: Record) -> str:
    """Of its caption, in a few words."""
    if not record.caption:
        return ""
    if not record.caption_by:
        return f"{BY_A_PERSON}By a person"
    return "Machine-made, reviewed" if record.reviewed else "Machine-made"


def authorship_of(
    record: Record, parts: Sequence[Authorship], segments: Sequence[Authorship], lines: Sequence[Authorship]
) -> str:
    """A line for each kind of text, and one for the review."""
    report = [f"Caption: {Authorship(record.caption_by, record.reviewed)}."] if record.caption else []
    for kind, authors in (("Parts", parts), ("Segments", segments), ("Spoken lines", lines)):
        if authors:
            written = sum(not author.model for author in authors)
            report.append(f"{kind}: {written:,} of {len(authors):,} written or corrected by a person.")
    if record.edits.reviewed_at:
        when = datetime.fromisoformat(record.edits.reviewed_at).astimezone()
        report.append(f"Reviewed by {record.edits.reviewed_by} on {when:%Y-%m-%d at %H:%M}.")
    return "\n".join(report)


def target_label(target: Target) -> str:
    if isinstance(target, Use):
        return _USES[target]
    return target.capitalize() if target in STANDARD_FIELDS else f"Your own field: {target}"


def unread_sheets(sheet: Sheet) -> str:
    return f"These worksheets name no recordings, and are not imported: {', '.join(sheet.unread)}."


def fixity_summary(verdicts: Counter[Verdict]) -> str:
    counts = ", ".join(f"{verdicts[verdict]:,} {verdict}" for verdict in Verdict if verdicts[verdict])
    return f"Checked {count_of(verdicts.total(), 'file')}{': ' if counts else ''}{counts}."


def merge_summary(merge: Merge) -> str:
    return (
        f"Added {count_of(merge.added, 'sound')}, and merged {merge.shared:,} that both libraries had. "
        f"The library as it was is kept as {merge.backup}."
    )


def left_waiting(error: CaptionerError) -> str:
    """For jobs whose model or Whisper cannot be loaded."""
    return (
        "Some sounds are still waiting, because the model that they were queued with cannot be used: "
        f"{error}. Install it, or caption them again with other settings."
    )


def no_match(advice: list[str]) -> str:
    return " ".join(["No sounds match the search.", *(advice or ["Try other words, or fewer filters."])])


def not_compared(count: int) -> str:
    return f"{count_of(count, 'sound')} from another model could not be compared."


def left_offline(count: int) -> str:
    return f"{count_of(count, 'sound')} could not be captioned, because a drive or folder went away."


def summary_of(changes: Sequence[Change]) -> str:
    """What a preview's changes would do, and what they would skip."""
    changed = {change.path for change in changes if not change.skipped}
    kept = {change.path for change in changes if isinstance(change.skipped, HasOtherText)}
    skipped = {
        change.path for change in changes if change.skipped and not isinstance(change.skipped, HasOtherText)
    }
    sentences = [
        f"This will change {count_of(len(changed), 'sound')}." if changed else "There is nothing to change."
    ]
    if len(kept) == 1:
        sentences.append("1 file already has a description, which was kept.")
    elif kept:
        sentences.append(f"{len(kept):,} files already have descriptions, which were kept.")
    if guessed := {change.path for change in changes if change.guess and not change.skipped}:
        sentences.append(
            f"{len(guessed):,} of the names {'is a guess' if len(guessed) == 1 else 'are guesses'}."
        )
    skipped -= changed  # a file that changes may still have a field that is skipped
    if skipped:
        sentences.append(f"{count_of(len(skipped), 'sound')} will be skipped, as the list explains.")
    return " ".join(sentences)


def shown(text: str | None) -> str:
    """A field's text on one line. It may hold several values, and any bytes."""
    return one_line((text or "").replace("\0", "; "))
