"""The formats of a library's exports. Registering one here adds it to the commands and the window."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, dataclass
from functools import partial
from itertools import chain, islice
from typing import Any

from act_core.formats.archives import (
    ArchiveItem,
    dublin_core_collection,
    pbcore_collection,
    to_dublin_core,
    to_pbcore,
)
from act_core.formats.csv_rows import CSV_ENCODING, csv_table, dcase_table, yes_or_no
from act_core.formats.labels import to_audacity
from act_core.formats.ohms import to_ohms
from act_core.formats.subtitles import to_srt, to_vtt
from act_core.formats.technical_notes import notes_table
from act_core.formats.transcripts import to_docx, to_text, to_voiced_vtt
from act_core.library.corrections import correctable_cells, heading_of, revision_of
from act_core.library.export_entry import ExportEntry
from act_core.library.record import Record
from act_core.library.rename_planner import suggested_name
from act_core.timeline import Timeline

_CSV_COLUMNS = (
    "path",
    "caption",
    "tags",
    "reviewed",
    "duration",
    "uncertain",
    "confidence",
    "ucs_category",
    "ucs_name",
    "caption_by",
    "model",
    "captioned_at",
    "state",
    "error",
    "id",
    "revision",
    "reviewed_by",
    "reviewed_at",
)

BYTES = "latin-1"  # the encoding of a format that is not text: each character stands for a byte

RenderOne = Callable[[ExportEntry], str]
RenderMany = Callable[[Iterable[ExportEntry]], Iterator[str]]


@dataclass(frozen=True)
class ExportFormat:
    title: str  # in the window
    suffix: str
    render_one: RenderOne
    render_many: RenderMany | None = None  # None if each recording needs a file of its own
    encoding: str = "utf-8"
    omits_unsure: bool = True  # False if it marks guesses as guesses, and so keeps them
    covers: Callable[[Record], bool] = lambda record: bool(record.caption)  # whether it has anything to say


def _timed(title: str, suffix: str, render: Callable[[Timeline], str]) -> ExportFormat:
    """A format with a file for each recording."""
    return ExportFormat(title, suffix, lambda entry: render(entry.stated_timeline))


def _table(title: str, suffix: str, render: RenderMany, encoding: str = "utf-8") -> ExportFormat:
    """A format with a row for each recording."""
    return ExportFormat(
        title, suffix, lambda entry: "".join(render([entry])), render, encoding, omits_unsure=False
    )


def _archive(
    title: str,
    suffix: str,
    render_one: Callable[[ArchiveItem], str],
    render_many: Callable[[Iterable[ArchiveItem]], Iterator[str]],
) -> ExportFormat:
    """A format with a catalogue record for each recording that is captioned or catalogued."""
    return ExportFormat(
        title,
        suffix,
        lambda entry: render_one(entry.archive_item),
        lambda entries: render_many(entry.archive_item for entry in entries if _is_described(entry.record)),
        covers=_is_described,
    )


def _is_described(record: Record) -> bool:
    return bool(record.caption or record.edits.fields)


def _transcripts() -> Iterator[tuple[str, ExportFormat]]:
    """Each kind, without the sounds and with them."""
    for sounds in (False, True):
        name, title, mark = (
            ("-sounds", "Transcript with sounds", ".sounds") if sounds else ("", "Transcript", "")
        )
        text, docx, vtt = (partial(render, sounds=sounds) for render in (_text, _docx, to_voiced_vtt))
        yield f"text{name}", ExportFormat(f"{title}: text", f".transcript{mark}.txt", text)
        yield f"docx{name}", ExportFormat(f"{title}: DOCX", f".transcript{mark}.docx", docx, encoding=BYTES)
        yield f"voices{name}", _timed(f"{title}: WebVTT with voices", f".transcript{mark}.vtt", vtt)


def _text(entry: ExportEntry, *, sounds: bool) -> str:
    return to_text(entry.stated_timeline, entry.record.fields, sounds=sounds)


def _docx(entry: ExportEntry, *, sounds: bool) -> str:
    return to_docx(entry.stated_timeline, entry.record.fields, sounds=sounds).decode(BYTES)


def to_dict(entry: ExportEntry) -> dict[str, Any]:
    """What `caption --format json` prints, and what the library adds to it."""
    record = entry.record
    timeline = entry.timeline
    fields = timeline.to_dict() if timeline else {"path": record.path, "caption": record.caption}
    if record.error:
        fields["error"] = record.error
    return fields | {
        "id": record.id,
        "state": record.state,
        "presence": record.presence,
        "keywords": list(record.tags),
        "reviewed": record.reviewed,
        "reviewed_by": record.edits.reviewed_by,
        "reviewed_at": record.edits.reviewed_at,
        "caption_by": record.caption_by,
        "parts_by": list(map(asdict, entry.parts_by)),
        "segments_by": list(map(asdict, entry.segments_by)),
        "speech_by": list(map(asdict, entry.speech_by)),
        "fields": record.fields,
        "sha256": entry.checksums and entry.checksums.sha256,
        "audio_md5": (entry.checksums and entry.checksums.audio_md5) or None,
        "copy_of": record.copy_of,
        "settings": record.settings,
        "captioned_at": record.captioned_at,
        "audio_changed_at": record.audio_changed_at or None,
        "former_versions": [asdict(version) for version in entry.former_versions],
        "ucs": record.category and {**vars(record.category), "name": suggested_name(record)},
        "ucs_guess": record.suggestion.is_guess,
        "ucs_evidence": [evidence.name.lower() for evidence in record.suggestion.evidence],
        "favourite": record.edits.favourite,
    }


def _json_lines(entries: Iterable[ExportEntry]) -> Iterator[str]:
    return (json.dumps(to_dict(entry)) + "\n" for entry in entries)


def _dcase(entries: Iterable[ExportEntry]) -> Iterator[str]:
    return dcase_table((entry.record.name, entry.record.caption) for entry in entries if entry.record.caption)


def _technical_notes(entries: Iterable[ExportEntry]) -> Iterator[str]:
    return notes_table(entry.timeline for entry in entries if entry.timeline)


def _csv(entries: Iterable[ExportEntry]) -> Iterator[str]:
    entries = iter(entries)
    first = list(islice(entries, 1))
    columns = [*_CSV_COLUMNS, *(heading_of(name) for entry in first for name in entry.field_names)]
    return csv_table(columns, (_csv_cells(entry.record) for entry in chain(first, entries)))


def _csv_cells(record: Record) -> dict[str, str]:
    correctable = correctable_cells(record)
    category = record.category
    author = record.caption_by or "a person"
    return correctable | {
        "path": record.path,
        "duration": _decimal(record.duration),
        "uncertain": yes_or_no(record.uncertain),
        "confidence": _decimal(record.confidence),
        "ucs_category": category.cat_id if category else "",
        "ucs_name": suggested_name(record) or "",
        "caption_by": author if record.caption else "",
        "model": record.model,
        "captioned_at": record.captioned_at,
        "state": record.state,
        "error": record.error,
        "id": str(record.id),
        "revision": revision_of(correctable, record.fields),
        "reviewed_by": record.edits.reviewed_by or "",
        "reviewed_at": record.edits.reviewed_at or "",
        **{heading_of(name): text for name, text in record.fields.items()},
    }


def _decimal(number: float | None) -> str:
    return "" if number is None else f"{number:.3f}"


EXPORT_FORMATS = {
    "csv": _table("CSV (can be corrected and imported again)", ".csv", _csv, CSV_ENCODING),
    "json": _table("JSON Lines", ".jsonl", _json_lines),
    "srt": _timed("SRT subtitles", ".srt", to_srt),
    "vtt": _timed("WebVTT subtitles", ".vtt", to_vtt),
    "audacity": _timed("Audacity labels", ".labels.txt", to_audacity),
    "pbcore": _archive("PBCore", ".pbcore.xml", to_pbcore, pbcore_collection),
    "dublin-core": _archive("Dublin Core", ".dc.xml", to_dublin_core, dublin_core_collection),
    "ohms": ExportFormat("OHMS index", ".ohms.xml", lambda entry: to_ohms(entry.archive_item)),
    "technical-notes": _table("Technical notes (CSV)", ".notes.csv", _technical_notes, CSV_ENCODING),
    "dcase": _table("DCASE CSV", ".dcase.csv", _dcase),
    **dict(_transcripts()),
}
