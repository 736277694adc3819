"""`act-captioner batch`."""

import sys
from argparse import Namespace

from tqdm import tqdm

from act_app import error_log
from act_app.cli.choices import options_of
from act_app.wording import pace_of
from act_core import Library
from act_core.library.batch import BatchProgress
from act_core.library.record import Presence, Record, State
from act_core.text import count_of


def run(arguments: Namespace) -> int:
    with Library(arguments.library) as library:
        with tqdm(desc="Looking for sounds", unit="", delay=1, leave=False, disable=None) as bar:
            scan = library.add(*arguments.paths, report=lambda scan: bar.update(len(scan.ids) - bar.n))
        for problem in scan.problems:
            print(f"error: {problem}", file=sys.stderr)
        ids = (
            [sound for path in arguments.paths for sound in library.ids_at(path)]
            if arguments.paths
            else library.ids()
        )
        library.queue.again(
            ids, only=State if arguments.again else [State.CANCELLED, *[State.FAILED] * arguments.retry]
        )
        batch = caption_waiting(library, ids, arguments)

        counts = {
            "new": scan.new,
            "changed": scan.changed,
            "moved": scan.moved,
            "captioned": batch.done - batch.failed,
        }
        for state in (State.FAILED, Presence.OFFLINE, Presence.MISSING):
            counts[state] = len(set(library.ids(f"state:{state}")).intersection(ids))
        facts = ", ".join(
            f"{number:,} {what}" for what, number in counts.items() if number or what == "captioned"
        )
        print(f"{count_of(len(set(ids)), 'sound')}: {facts}.")
        if counts[State.FAILED]:
            print(
                "`act-captioner search state:failed` lists the failures, and --retry tries them again.",
                file=sys.stderr,
            )
        return int(bool(scan.problems or counts[State.FAILED]))


def caption_waiting(library: Library, ids: list[int], arguments: Namespace) -> BatchProgress:
    """The model is loaded only if there is work for it."""
    if not (waiting := library.queue.waiting(ids)):
        return BatchProgress()
    from act_core import Captioner

    error_log.watch()
    options = {name: value for name, value in vars(options_of(arguments)).items() if name != "top_tags"}
    captioner = Captioner(arguments.model, device=arguments.device, precision=arguments.precision)
    layout = "{percentage:3.0f}%|{bar}| {n:,} of {total:,}  {desc}"
    with tqdm(total=len(waiting), bar_format=layout, leave=False, disable=None) as bar:

        def report(record: Record, batch: BatchProgress) -> None:
            if record.state is State.FAILED:
                tqdm.write(f"error: {record.error}", file=sys.stderr)
            elif record.warned and (timeline := library.timeline(record.id)):
                tqdm.write(
                    "\n".join(f"warning: {record.path}: {w}" for w in timeline.warnings), file=sys.stderr
                )
            bar.set_description_str(pace_of(batch), refresh=False)
            bar.update()

        return library.caption(captioner, waiting, report=report, **options)
