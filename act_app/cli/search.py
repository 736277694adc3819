"""`act-captioner search`."""

import json
import sys
from argparse import Namespace
from dataclasses import replace
from threading import Event

from act_app.cli.previews import existing_library
from act_app.cli.terminal import is_terminal
from act_app.wording import MAKE_THE_SOUND, no_match, not_compared
from act_core import CaptionerError, Library
from act_core.formats.times import clock
from act_core.library.export_entry import ExportEntry
from act_core.library.export_formats import to_dict
from act_core.library.files import presence_of
from act_core.library.record import Presence
from act_core.library.search.example import Example
from act_core.library.search.hits import Hit, Hits
from act_core.meaning.models import has_search_model
from act_core.model_store.catalogue import MINILM
from act_core.options import RELEVANCE

SIMILAR_SOUNDS = 20  # listed by --like, without --limit


def run(arguments: Namespace) -> int:
    query = " ".join(arguments.query)
    with existing_library(arguments) as library:
        if example := _example(library, arguments):
            hits = _similar(library, example, query, arguments.limit or SIMILAR_SOUNDS)
        else:
            hits = library.finder.search(query, order=arguments.order)
        if hits.problem:
            print(f"warning: {hits.problem}", file=sys.stderr)
        if not hits.ids and (arguments.order == RELEVANCE or is_terminal(sys.stderr)):
            _advise(library, query, arguments.order)
        ids = hits.ids[: arguments.limit]
        if arguments.format == "csv":
            sys.stdout.writelines(library.exports.render(ids, "csv"))
            return 0
        for record in library.records.each(ids):
            hit = hits.explained(replace(record, presence=presence_of(record.path)))
            if arguments.format == "json":
                why = {"moment": hit.moment, "reasons": hit.reasons, "similarity": hit.similarity}
                print(json.dumps(to_dict(ExportEntry(hit.record, library.records)) | why))
            else:
                print(_line(hit, with_reasons=bool(example) or arguments.order == RELEVANCE))
    return 0


def _example(library: Library, arguments: Namespace) -> Example | None:
    """A sound that the library has embedded needs no model."""
    is_part = arguments.start or arguments.end is not None
    if is_part and not arguments.like:
        raise CaptionerError("--start and --end choose a part of the file that --like names")
    if not (arguments.like or arguments.microphone):
        return None
    known = library.ids_at(arguments.like) if arguments.like and not is_part else []
    if known and library.finder.can_compare(known[0]):
        return library.finder.example(known[0])

    from act_core import Captioner
    from act_core.live.inputs import device_input
    from act_core.live.one_sound import record_one_sound

    captioner = Captioner(arguments.model)
    if arguments.like:
        return Example.of(captioner.caption(arguments.like, start_s=arguments.start, end_s=arguments.end))
    wave, rate_hz = record_one_sound(
        device_input(None), Event(), lambda: print(MAKE_THE_SOUND, file=sys.stderr)
    )
    return Example.of(captioner.caption(wave, rate_hz=rate_hz), "the microphone")


def _similar(library: Library, example: Example, query: str, count: int) -> Hits:
    hits = library.finder.like(example, count, query)
    if hits.not_compared:
        advice = "To include them, run: act-captioner batch --again"
        print(f"warning: {not_compared(hits.not_compared)} {advice}", file=sys.stderr)
    return replace(hits, ids=[sound for sound in hits.ids if sound != example.sound])


def _advise(library: Library, query: str, order: str) -> None:
    print(no_match(library.finder.advice(query, order=order)), file=sys.stderr)
    if order == RELEVANCE and not has_search_model(MINILM):
        print(f"To search by meaning too, run: act-captioner models get {MINILM}", file=sys.stderr)


def _line(hit: Hit, *, with_reasons: bool) -> str:
    record = hit.record
    notes = []
    if hit.moment is not None:
        notes.append(f"at {clock(hit.moment)}")
    if record.uncertain:
        notes.append("uncertain")
    if record.presence is not Presence.HERE:
        notes.append(record.presence)
    text = record.error.removeprefix(f"{record.path}: ") or record.caption or record.state
    line = f"{record.path}: {text}"
    if notes:
        line += f" ({', '.join(notes)})"
    return f"{line} [{'; '.join(hit.reasons)}]" if with_reasons and hit.reasons else line
