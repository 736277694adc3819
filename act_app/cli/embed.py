"""`act-captioner embed`."""

from argparse import Namespace

from act_app.cli.batch import DEFAULTS, caption_waiting
from act_app.cli.previews import Preview, consents
from act_app.loading import JobModels
from act_app.wording import shown
from act_core import Library, MetadataError
from act_core.audio.files.discovery import find_recordings
from act_core.library.permissions import CHECKSUM_WARNING
from act_core.metadata.rewrite import read_metadata


def run(arguments: Namespace) -> int:
    preview = Preview()
    if arguments.show:
        return _show(arguments.paths, preview)
    with Library(arguments.library) as library:
        scan = library.add(*arguments.paths, queue_with=None if arguments.undo else DEFAULTS)
        ids = list(dict.fromkeys(scan.ids))
        for problem in scan.problems:
            preview.fail(problem)
        writer = library.embedding
        if arguments.undo:
            plan = writer.plan_undo(ids, ignore_manifests=arguments.ignore_manifests)
        else:
            caption_waiting(library, ids, JobModels())
            plan = writer.plan(
                ids,
                replace=arguments.replace,
                include_unsure=arguments.include_unsure,
                ignore_manifests=arguments.ignore_manifests,
            )
        changes = preview.show(plan)
        if not arguments.write:
            return preview.conclude_preview(changes, CHECKSUM_WARNING)
        consent = consents(library, ids, CHECKSUM_WARNING)
        writer.apply(changes, undoing=arguments.undo, this_once=consent, report=preview.count)
        return preview.conclude()


def _show(paths: list[str], preview: Preview) -> int:
    for path in find_recordings(paths):
        try:
            fields = read_metadata(path).fields
        except MetadataError as error:
            preview.fail(str(error))
        else:
            print(path)
            for name, text in fields.items():
                print(f"  {name}: {shown(text)}")
    return int(preview.failed)
