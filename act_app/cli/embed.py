"""`act-captioner embed`."""

from argparse import Namespace

from act_app.cli.batch import caption_waiting
from act_app.cli.previews import Preview, consents
from act_app.wording import shown
from act_core import Library, MetadataError
from act_core.audio.files.discovery import find_recordings
from act_core.library.permissions import CHECKSUM_WARNING
from act_core.metadata.rewrite import read_metadata


def run(arguments: Namespace) -> int:
    preview = Preview(arguments)
    if arguments.show:
        return _show(arguments.paths, preview)
    with Library(arguments.library) as library:
        scan, embedding = library.add(*arguments.paths), library.embedding
        ids = list(dict.fromkeys(scan.ids))
        for problem in scan.problems:
            preview.fail(problem)
        if not arguments.undo:
            caption_waiting(library, ids, arguments)
        changes = preview.show(
            embedding.plan_undo(ids) if arguments.undo else embedding.plan(ids, replace=arguments.replace)
        )
        if not arguments.write:
            return preview.conclude((None for _ in changes), CHECKSUM_WARNING)
        consent = consents(library, ids, CHECKSUM_WARNING)
        return preview.conclude(embedding.apply(changes, undoing=arguments.undo, this_once=consent))


def _show(paths: list[str], preview: Preview) -> int:
    for path in find_recordings(paths):
        try:
            fields = read_metadata(path).fields
        except MetadataError as error:
            preview.fail(str(error))
        else:
            print(path, *(f"  {name}: {shown(text)}" for name, text in fields.items()), sep="\n")
    return int(preview.failed)
