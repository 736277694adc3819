"""`act-captioner library`."""

import sys
from argparse import Namespace
from collections.abc import Callable

from act_app.cli.catalogue import CATALOGUE_ACTIONS
from act_app.cli.previews import Preview, consents, existing_library, ids_at
from act_app.settings import Settings
from act_core import Library, Segment
from act_core.formats.times import parse_clock
from act_core.library.edits import split_tags
from act_core.library.permissions import CHECKSUM_WARNING, RENAMING_WARNING
from act_core.text import count_of


def run(arguments: Namespace) -> int:
    if arguments.action == "restore":
        kept = Library.restore(arguments.file, arguments.library)
        print(f"Restored. The library that it replaced is kept as {kept}" if kept else "Restored.")
        return 0
    with existing_library(arguments) as library:
        library.edits.reviewer = getattr(arguments, "reviewer", None) or Settings.load().reviewer
        return _ACTIONS[arguments.action](library, arguments) or 0


def _edit(library: Library, arguments: Namespace) -> None:
    ids = ids_at(library, arguments.paths)
    if arguments.revert:
        _print_changed(library.edits.revert(ids))
        return
    changed = library.edits.edit(
        ids,
        caption=arguments.caption,
        tags=None if arguments.tags is None else split_tags(arguments.tags),
        add_tags=split_tags(arguments.add_tags or ""),
        remove_tags=split_tags(arguments.remove_tags or ""),
        append=arguments.append,
        find_replace=arguments.find_replace,
        category=arguments.category,
        favourite=arguments.favourite,
        segments=_timed(arguments, "segment"),
        parts=_timed(arguments, "part"),
        fields=dict(arguments.field),
        reviewed=arguments.accept or None,
    )
    _print_changed(changed)


def _timed(arguments: Namespace, kind: str) -> list[Segment] | None:
    if (given := getattr(arguments, kind)) is None:
        return None
    segments = []
    for start, end, text in given:
        try:
            segments.append(Segment(parse_clock(start), parse_clock(end), text, confidence=1.0))
        except ValueError:
            arguments.refuse(f"a {kind}'s START and END must be numbers of seconds, or such as 1:05")
    return segments


def _undo(library: Library, _arguments: Namespace) -> None:
    _print_changed(library.edits.undo())


def _redo(library: Library, _arguments: Namespace) -> None:
    _print_changed(library.edits.redo())


def _examples(library: Library, arguments: Namespace) -> None:
    count = library.corrections.save_examples(library.ids("edited:yes"), arguments.file)
    print(f"Saved {count_of(count, 'example')}.")


def _rename(library: Library, arguments: Namespace) -> int:
    if not arguments.paths and not arguments.undo:
        arguments.refuse("name the files or folders to rename")
    preview = Preview()
    renamer = library.naming
    ids = ids_at(library, arguments.paths)
    if arguments.undo:
        plan = renamer.plan_undo(ignore_manifests=arguments.ignore_manifests)
    else:
        plan = renamer.plan(
            ids,
            copy_to=arguments.copy_to,
            creator=arguments.creator,
            source=arguments.source,
            include_unsure=arguments.include_unsure,
            ignore_manifests=arguments.ignore_manifests,
        )
    changes = preview.show(plan)
    if not arguments.write:
        return preview.conclude_preview(changes, "" if arguments.copy_to else RENAMING_WARNING)
    consent = not arguments.copy_to and consents(library, ids, RENAMING_WARNING)
    renamer.apply(changes, undoing=arguments.undo, this_once=consent, report=preview.count)
    return preview.conclude()


def _folders(library: Library, arguments: Namespace) -> None:
    if arguments.allow:
        print(CHECKSUM_WARNING, file=sys.stderr)
        library.permissions.set(arguments.allow, True)
    if arguments.protect:
        library.permissions.set(arguments.protect, False)
    words = {True: "writable", False: "protected", None: "read-only"}
    for folder, writable in library.permissions.folders().items():
        print(f"{folder}: {words[writable]}")


def _remove(library: Library, arguments: Namespace) -> None:
    ids = ids_at(library, arguments.paths)
    library.remove(ids)
    print(f"Removed {count_of(len(ids), 'sound')} from the library. To undo this, run: library undo")


def _back_up(library: Library, arguments: Namespace) -> None:
    library.back_up(arguments.file)


def _print_changed(changed: list[int]) -> None:
    print(f"Changed: {count_of(len(changed), 'sound')}.")


_ACTIONS: dict[str, Callable[[Library, Namespace], int | None]] = {
    "edit": _edit,
    "undo": _undo,
    "redo": _redo,
    "examples": _examples,
    "rename": _rename,
    "folders": _folders,
    "remove": _remove,
    "backup": _back_up,
    **CATALOGUE_ACTIONS,
}
