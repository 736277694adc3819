"""`act-captioner library`."""

import sys
from argparse import Namespace
from collections.abc import Callable

from act_app.cli.previews import Preview, consents, existing_library, ids_at
from act_core import Library, Segment
from act_core.library.edits import split_tags
from act_core.library.permissions import CHECKSUM_WARNING, RENAMING_WARNING
from act_core.text import count_of


def run(arguments: Namespace) -> int:
    if arguments.action == "restore":
        kept = Library.restore(arguments.file, arguments.library)
        print(f"Restored. What was there is kept as {kept}" if kept else "Restored.")
        return 0
    with existing_library(arguments) as library:
        return _ACTIONS[arguments.action](library, arguments) or 0


def _edit(library: Library, arguments: Namespace) -> None:
    ids = ids_at(library, arguments.paths)
    try:
        segments = arguments.segment and [
            Segment(float(a), float(b), text, 1.0) for a, b, text in arguments.segment
        ]
    except ValueError:
        arguments.refuse("a segment's START and END are numbers of seconds")
    if arguments.revert:
        return _tell(library.edits.revert(ids))
    changed = library.edits.edit(
        ids,
        caption=arguments.caption,
        tags=None if arguments.tags is None else split_tags(arguments.tags),
        add_tags=split_tags(arguments.add_tags or ""),
        remove_tags=split_tags(arguments.remove_tags or ""),
        segments=segments,
        reviewed=arguments.accept or None,
    )
    return _tell(changed)


def _corrections(library: Library, arguments: Namespace) -> int:
    preview = Preview(arguments)
    changes = list(preview.show(library.corrections.plan(arguments.file)))
    if arguments.write:
        library.corrections.apply(changes)
    return preview.conclude([])


def _examples(library: Library, arguments: Namespace) -> None:
    count = library.corrections.save_examples(library.ids("edited:yes"), arguments.file)
    print(f"Saved {count_of(count, 'example')}.")


def _rename(library: Library, arguments: Namespace) -> int:
    if not arguments.paths and not arguments.undo:
        arguments.refuse("name the files or folders to rename")
    preview, naming, ids = Preview(arguments), library.naming, ids_at(library, arguments.paths)
    names = {name: getattr(arguments, name) for name in ("copy_to", "creator", "source")}
    changes = preview.show(naming.plan_undo() if arguments.undo else naming.plan(ids, **names))
    if not arguments.write:
        return preview.conclude((None for _ in changes), "" if arguments.copy_to else RENAMING_WARNING)
    consent = not arguments.copy_to and consents(library, ids, RENAMING_WARNING)
    return preview.conclude(naming.apply(changes, undoing=arguments.undo, this_once=consent))


def _folders(library: Library, arguments: Namespace) -> None:
    if arguments.allow:
        print(CHECKSUM_WARNING, file=sys.stderr)
        library.permissions.set(arguments.allow, True)
    if arguments.protect:
        library.permissions.set(arguments.protect, False)
    for folder, writable in library.permissions.folders().items():
        print(f"{folder}: { {True: 'writable', False: 'protected', None: 'read-only'}[writable] }")


def _remove(library: Library, arguments: Namespace) -> None:
    library.remove(ids := ids_at(library, arguments.paths))
    _tell(ids)


def _tell(changed: list[int]) -> None:
    print(f"Changed: {count_of(len(changed), 'sound')}.")


_ACTIONS: dict[str, Callable[[Library, Namespace], int | None]] = {
    "edit": _edit,
    "undo": lambda library, _: _tell(library.edits.undo()),
    "redo": lambda library, _: _tell(library.edits.redo()),
    "corrections": _corrections,
    "examples": _examples,
    "rename": _rename,
    "folders": _folders,
    "remove": _remove,
    "backup": lambda library, arguments: library.back_up(arguments.file),
}
