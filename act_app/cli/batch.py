"""`act-captioner batch`."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any, Never

from tqdm import tqdm

from act_app import error_log
from act_app.cli.choices import options_of
from act_app.cli.offer import offer_efficientat
from act_app.loading import JobModels
from act_app.wording import left_offline, left_waiting, pace_of
from act_core import CaptionerError, Library
from act_core.library.batch import BatchProgress
from act_core.library.files import absolute_if_folder
from act_core.library.jobs import JobSettings, Owner
from act_core.library.record import Presence, Record, State
from act_core.library.runner import JobRunner, RunObserver
from act_core.library.scanning import Scan
from act_core.options import ModelChoice
from act_core.text import count_of

DEFAULTS = JobSettings(Owner.COMMAND_LINE)


def run(arguments: Namespace) -> int:
    offer_efficientat(arguments.model)
    models = JobModels()
    with Library(arguments.library) as library:
        flags = _given_flags(arguments)
        if flags.keys() & asdict(ModelChoice()).keys():
            models.load_named(DEFAULTS.changed(flags).model)  # a mistake in them must not reach the queue
        base = DEFAULTS if arguments.again else _interrupted_settings(library, arguments.paths)
        settings = base.changed(flags)
        scan = _scan(library, arguments.paths, settings)
        ids = _ids_under(library, arguments.paths)
        _enqueue(library, ids, settings, flags, arguments)
        batch, all_ran = caption_waiting(library, ids, models)
        with tqdm(desc="Taking checksums", bar_format="{desc}", delay=1, leave=False, disable=None) as bar:
            library.fixity.record_new(ids, bar.update)
        _listen_with_clap(library)
        library.categories.refresh()
        failures = _print_summary(library, ids, scan, batch)
        return int(bool(scan.problems or failures or batch.offline or not all_ran))


def caption_waiting(library: Library, ids: list[int], models: JobModels) -> tuple[BatchProgress, bool]:
    """Run these sounds' jobs. Gives the counts, and whether every job's model could be loaded."""
    error_log.watch()
    runner = JobRunner(library.queue, library.records)
    layout = "{percentage:3.0f}%|{bar}| {n:,} of {total:,}  {desc}"
    with tqdm(total=1, bar_format=layout, leave=False, delay=0.5, miniters=0, disable=None) as bar:
        batch = runner.run(models.load, _TerminalObserver(library, bar), among=ids)
    return batch, not runner.unusable


def _listen_with_clap(library: Library) -> None:
    with tqdm(desc="CLAP", unit="", delay=1, leave=False, disable=None) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        for problem in library.finder.listen_with_clap(progress):
            tqdm.write(f"warning: {problem}", file=sys.stderr)


class _TerminalObserver(RunObserver):
    def __init__(self, library: Library, bar: "tqdm[Never]") -> None:
        self._library = library
        self._bar = bar
        self._started_at = datetime.now(UTC).isoformat(timespec="seconds")

    def batch_changed(self, batch: BatchProgress) -> None:
        self._bar.total = max(batch.total, 1)
        self._bar.set_description_str(pace_of(batch), refresh=False)
        self._bar.update(batch.ended - self._bar.n)

    def job_ended(self, record: Record, batch: BatchProgress) -> None:
        if record.state is State.FAILED:
            tqdm.write(f"error: {record.error}", file=sys.stderr)
        elif record.state is State.DONE:
            for warning in self._warnings_of(record):
                tqdm.write(f"warning: {record.path}: {warning}", file=sys.stderr)

    def settings_failed(self, settings: JobSettings, error: CaptionerError) -> None:
        tqdm.write(f"error: {left_waiting(error)}", file=sys.stderr)

    def _warnings_of(self, record: Record) -> Iterator[str]:
        if record.warned and (timeline := self._library.timeline(record.id)):
            yield from timeline.warnings
            if kinds := dict.fromkeys(note.kind for note in timeline.technical_notes):
                yield f"it has technical notes: {', '.join(kinds)}"
        if record.has_unreviewed_change and record.audio_changed_at >= self._started_at:
            yield "its audio has changed since it was last captioned, so it needs a new review"


def _given_flags(arguments: Namespace) -> dict[str, Any]:
    """The settings that were typed, by name. A Whisper that they ask for is fetched here."""
    names = asdict(DEFAULTS.model) | asdict(DEFAULTS.options)
    flags = {name: getattr(arguments, name) for name in arguments.given if name in names}
    flags |= {name: True for name in ("speech", "translate", "speakers") if getattr(arguments, name)}
    options = options_of(arguments)
    if options.speech:
        flags["speech"] = True
    if options.speech_model:
        flags["speech_model"] = absolute_if_folder(options.speech_model)
    if flags.get("model"):
        flags["model"] = absolute_if_folder(flags["model"])
    return flags


def _interrupted_settings(library: Library, paths: list[str]) -> JobSettings:
    """The settings of the batch that this one resumes, for the files that its scan did not reach."""
    waiting = library.queue.waiting(_ids_under(library, paths))
    earlier = [settings for settings in waiting if settings.owner is Owner.COMMAND_LINE]
    return earlier[0] if len(earlier) == 1 else DEFAULTS


def _ids_under(library: Library, paths: list[str]) -> list[int]:
    if not paths:
        return library.ids()
    return [sound for path in paths for sound in library.ids_at(path)]


def _scan(library: Library, paths: list[str], settings: JobSettings) -> Scan:
    with tqdm(desc="Looking for sounds", unit="", delay=1, leave=False, disable=None) as bar:
        scan = library.add(*paths, report=lambda scan: bar.update(len(scan.ids) - bar.n), queue_with=settings)
    for problem in scan.problems:
        print(f"error: {problem}", file=sys.stderr)
    return scan


def _enqueue(
    library: Library, ids: list[int], settings: JobSettings, flags: dict[str, Any], arguments: Namespace
) -> None:
    if arguments.again:
        library.queue.add(ids, settings, states=State, replacing=tuple(Owner))
        return
    states = [State.WAITING, State.CANCELLED]
    if arguments.retry:
        states.append(State.FAILED)
    with library.database.transaction():
        library.queue.add(ids, settings, states=states)
        if flags:
            library.queue.amend(ids, flags, Owner.COMMAND_LINE)


def _print_summary(library: Library, ids: list[int], scan: Scan, batch: BatchProgress) -> int:
    """Gives the number of these sounds that have failed, now or before."""
    counts = {
        "new": scan.new,
        "changed": scan.changed,
        "moved": scan.moved,
        "listed at another path": scan.copies,
        "captioned": batch.captioned,
    }
    for state in (State.FAILED, Presence.OFFLINE, Presence.MISSING):
        counts[state] = len(set(library.ids(f"state:{state}")).intersection(ids))
    facts = [f"{number:,} {what}" for what, number in counts.items() if number or what == "captioned"]
    print(f"{count_of(len(set(ids)), 'sound')}: {', '.join(facts)}.")
    if counts[State.FAILED]:
        print(
            "`act-captioner search state:failed` lists the failures, and --retry tries them again.",
            file=sys.stderr,
        )
    if batch.offline:
        print(f"error: {left_offline(batch.offline)} Run the batch again when it is back.", file=sys.stderr)
    return counts[State.FAILED]
