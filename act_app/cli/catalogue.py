"""The actions of `act-captioner library` that keep an archive: imports, fixity, drives and merging."""

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Callable

from act_app.cli.previews import Preview, ids_at
from act_app.wording import fixity_summary, merge_summary, target_label, unread_sheets
from act_core import Library
from act_core.library.fixity import Verdict
from act_core.library.table_mapping import Use, with_choices
from act_core.text import count_of


def _import(library: Library, arguments: Namespace) -> int:
    sheet = library.corrections.read(arguments.file)
    columns = with_choices(sheet, dict(arguments.map))
    for heading, target in columns.items():
        if target is not Use.SKIP:
            print(f"column {heading!r}: {target_label(target)}", file=sys.stderr)
    if skipped := [heading for heading, target in columns.items() if target is Use.SKIP]:
        print(f"not imported: {', '.join(skipped)}", file=sys.stderr)
    if sheet.unread:
        print(unread_sheets(sheet), file=sys.stderr)
    preview = Preview()
    changes = preview.show(library.corrections.plan(sheet, columns))
    if not arguments.write:
        return preview.conclude_preview(changes)
    library.corrections.apply(changes)
    return preview.conclude()


def _fixity(library: Library, arguments: Namespace) -> int:
    verdicts = Counter[Verdict]()
    for finding in library.fixity.check(_chosen(library, arguments)):
        if finding.verdict is not Verdict.INTACT:
            print(f"{finding.path}: {finding}", flush=True)
        verdicts[finding.verdict] += 1
        if arguments.accept and finding.is_change:
            library.fixity.accept([finding.id])
            print("  accepted as it is now")
    print(fixity_summary(verdicts), file=sys.stderr)
    return int(verdicts[Verdict.INTACT] < verdicts.total())


def _manifest(library: Library, arguments: Namespace) -> int:
    ids = _chosen(library, arguments)
    count = library.fixity.save_manifest(ids, arguments.file)
    print(f"Listed {count_of(count, 'file')}.")
    if count < len(ids):
        print(f"error: left out {count_of(len(ids) - count, 'file')} with no checksum yet", file=sys.stderr)
    return int(count < len(ids))


def _locate(library: Library, arguments: Namespace) -> int:
    found = library.folders.locate(arguments.old, arguments.new)
    print(f"Found {count_of(found, 'sound')}.")
    if left := library.folders.count(arguments.old):
        print(f"error: {arguments.old}: {count_of(left, 'sound')} could not be matched", file=sys.stderr)
    return int(bool(left))


def _forget(library: Library, arguments: Namespace) -> None:
    sounds = count_of(len(library.folders.forget(arguments.folder)), "sound")
    print(f"Forgot {sounds}. Adding the folder again brings them back, with their edits.")


def _merge(library: Library, arguments: Namespace) -> None:
    merge = library.merge(arguments.file)
    for conflict in merge.conflicts:
        print(f"warning: {conflict}", file=sys.stderr)
    print(merge_summary(merge))


def _chosen(library: Library, arguments: Namespace) -> list[int]:
    return ids_at(library, arguments.paths) if arguments.paths else library.ids()


CATALOGUE_ACTIONS: dict[str, Callable[[Library, Namespace], int | None]] = {
    "import": _import,
    "corrections": _import,
    "fixity": _fixity,
    "manifest": _manifest,
    "locate": _locate,
    "forget": _forget,
    "merge": _merge,
}
