"""`act-captioner search`."""

import json
import sys
from argparse import Namespace
from dataclasses import replace

from act_app.cli.previews import existing_library, ids_at
from act_app.wording import not_compared
from act_core import Library
from act_core.formats.times import clock
from act_core.library.export_entry import ExportEntry
from act_core.library.export_formats import to_dict
from act_core.library.files import presence_of
from act_core.library.record import Presence, Record

SIMILAR_SOUNDS = 20  # listed by --like, without --limit


def run(arguments: Namespace) -> int:
    query = " ".join(arguments.query)
    with existing_library(arguments) as library:
        ids = library.ids(query, order=arguments.order)
        if arguments.like:
            [sound, *_] = ids_at(library, [arguments.like])
            ids = _similar(library, sound, ids, arguments.limit or SIMILAR_SOUNDS)
        ids = ids[: arguments.limit]
        if arguments.format == "csv":
            sys.stdout.writelines(library.exports.render(ids, "csv"))
            return 0
        for stored in library.records.each(ids):
            record = replace(stored, presence=presence_of(stored.path))
            moment = library.finder.moment(record, query)
            if arguments.format == "json":
                print(json.dumps(to_dict(ExportEntry(record, library.records)) | {"moment": moment}))
            else:
                print(_line(record, moment))
    return 0


def _similar(library: Library, sound: int, among: list[int], count: int) -> list[int]:
    finder = library.finder
    left_out = set(finder.from_other_encoders(finder.encoder_of(sound))).intersection(among)
    if left_out:
        advice = "To include them, run: act-captioner batch --again"
        print(f"warning: {not_compared(len(left_out))} {advice}", file=sys.stderr)
    _itself, *similar = finder.like(sound, count + 1, among=among)
    return similar


def _line(record: Record, moment: float | None) -> str:
    notes = []
    if moment is not None:
        notes.append(f"at {clock(moment)}")
    if record.uncertain:
        notes.append("uncertain")
    if record.presence is not Presence.HERE:
        notes.append(record.presence)
    text = record.error.removeprefix(f"{record.path}: ") or record.caption or record.state
    line = f"{record.path}: {text}"
    return f"{line} ({', '.join(notes)})" if notes else line
