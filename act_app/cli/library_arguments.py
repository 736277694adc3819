"""The arguments of the commands that use a library."""

from argparse import Action, ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from collections.abc import Callable, Iterator
from pathlib import Path

from act_app.cli.flags import add_captioning, add_track, whole_number
from act_core.options import ORDERS

AddParser = Callable[..., ArgumentParser]

_FORMAT_ALIASES = {"jsonl": "json", "webvtt": "vtt", "dc": "dublin-core", "dublincore": "dublin-core"}


class _ExportFormatNames:
    """Imports the formats only when they are listed, so that no other command waits for them."""

    def __iter__(self) -> Iterator[str]:
        from act_core.library.export_formats import EXPORT_FORMATS

        return iter(EXPORT_FORMATS)


class _StoreAndNote(Action):
    """Stores a value, and notes its name in `given`, so that a typed default differs from no flag."""

    def __call__(
        self, parser: ArgumentParser, namespace: Namespace, value: object, flag: str | None = None
    ) -> None:
        setattr(namespace, self.dest, value)
        namespace.given = [*namespace.given, self.dest]


def add_library_commands(add: AddParser) -> None:
    batch = _command(add, "batch", "caption folders into the library; run it again to resume")
    batch.add_argument(
        "paths",
        nargs="*",
        type=_non_empty,
        metavar="FOLDER",
        help="default: every folder that was added before",
    )
    batch.add_argument("--retry", action="store_true", help="also try the sounds that failed before")
    batch.add_argument("--again", action="store_true", help="caption every sound again; edits are kept")
    batch.register("action", None, _StoreAndNote)
    batch.set_defaults(given=[])
    add_captioning(batch, "beam_size", "max_words")
    add_track(batch)

    search = _command(add, "search", "find sounds in the library")
    search.add_argument("query", nargs="*", metavar="QUERY", help='such as: tag:dog NOT "a man" duration:<5')
    example = search.add_mutually_exclusive_group()
    example.add_argument("--like", metavar="FILE", help="order by similarity to this file")
    example.add_argument("--microphone", action="store_true", help="or to a sound that you make now")
    search.add_argument("--start", type=float, default=0, metavar="S", help="of the part of FILE to compare")
    search.add_argument("--end", type=float, metavar="S")
    search.add_argument("--model", help="that hears a sound from outside the library")
    search.add_argument(
        "--order",
        choices=ORDERS,
        default="added",
        help="relevance: match plain words loosely, best first. certainty: the least certain first",
    )
    search.add_argument("--limit", type=whole_number(range(1, 10**9)), metavar="N")
    search.add_argument("--format", choices=("text", "json", "csv"), default="text")

    export = _command(add, "export", "export the library for other tools")
    export.add_argument(
        "--format",
        type=lambda name: _FORMAT_ALIASES.get(name, name),
        choices=_ExportFormatNames(),
        metavar="FORMAT",
        required=True,
        help="one of: %(choices)s",
    )
    where = export.add_mutually_exclusive_group()
    where.add_argument(
        "--output",
        type=_non_empty,
        metavar="PATH",
        help="a file, or a folder for one file per sound (default: print it)",
    )
    where.add_argument("--sidecars", action="store_true", help="a file beside each recording")
    export.add_argument("--query", default="", help="export only the sounds that match this search")
    _add_include_unsure(export)

    embed = _command(add, "embed", "write captions and tags into the recordings themselves")
    embed.add_argument("paths", nargs="+", type=_non_empty, metavar="PATH")
    _add_write(embed, "Whole-file checksums will change")
    _add_include_unsure(embed)
    _add_ignore_manifests(embed)
    mode = embed.add_mutually_exclusive_group()
    mode.add_argument("--replace", action="store_true", help="also replace text that someone else wrote")
    mode.add_argument("--undo", action="store_true", help="undo the last write to each file")
    mode.add_argument("--show", action="store_true", help="list each file's metadata, and change nothing")

    library = add("library", help="edit, correct, rename, back up and restore")
    _add_actions(library.add_subparsers(dest="action", required=True).add_parser)


def _add_actions(add: AddParser) -> None:
    edit = _command(add, "edit", "change the captions, tags or categories of files or folders")
    edit.add_argument("paths", nargs="+", type=_non_empty, metavar="PATH")
    edit.add_argument("--caption", metavar="TEXT")
    for flag in ("--tags", "--add-tags", "--remove-tags"):
        edit.add_argument(flag, metavar="'TAG; TAG'")
    edit.add_argument("--append", default="", metavar="TEXT", help="add this to the end of each caption")
    edit.add_argument("--find-replace", nargs=2, metavar=("OLD", "NEW"), help="in the captions and the tags")
    edit.add_argument("--category", metavar="CATID", help="a UCS CatID, or '' for the suggested one")
    edit.add_argument("--favourite", action=BooleanOptionalAction)
    for kind in ("segment", "part"):
        edit.add_argument(
            f"--{kind}",
            nargs=3,
            action="append",
            metavar=("START", "END", "TEXT"),
            help=f"repeat it for each {kind}; a time is such as 65 or 1:05",
        )
    _add_pairs(edit, "--field", "NAME=TEXT", "a catalogue field, such as 'rights=Closed until 2040'")
    _add_reviewer(edit)
    mode = edit.add_mutually_exclusive_group()
    mode.add_argument("--accept", action="store_true", help="mark them as reviewed")
    mode.add_argument("--revert", action="store_true", help="discard the edits, and use the model's result")
    _command(add, "undo", "undo the last edit or removal")
    _command(add, "redo", "redo what was last undone")
    for name, purpose in (("import", "a catalogue from CSV or XLSX"), ("corrections", "an edited CSV")):
        table = _command(add, name, f"import {purpose}")
        table.add_argument("file", type=_path)
        _add_pairs(
            table, "--map", "COLUMN=USE", "file, path, caption, tags, reviewed, skip, or a field's name"
        )
        _add_reviewer(table)
        _add_write(table, "It is one edit, which can be undone")
    examples = _command(add, "examples", "save corrected captions as a table for fine-tuning")
    examples.add_argument("file", type=_path)

    rename = _command(add, "rename", "rename or copy recordings to UCS names")
    rename.add_argument("paths", nargs="*", type=_non_empty, metavar="PATH")
    rename.add_argument(
        "--copy-to", type=_non_empty, metavar="FOLDER", help="make copies here, and keep the originals"
    )
    rename.add_argument("--creator", default="", help="the CreatorID")
    rename.add_argument("--source", default="", help="the SourceID")
    rename.add_argument("--undo", action="store_true", help="undo the last renaming or copying")
    _add_write(rename, "Renaming breaks links in DAW projects")
    _add_include_unsure(rename)
    _add_ignore_manifests(rename)

    folders = _command(add, "folders", "list the folders, and say whether their files may be changed")
    folders.add_argument(
        "--allow",
        type=_non_empty,
        metavar="FOLDER",
        help="allow changes to its files, which alter their checksums",
    )
    folders.add_argument(
        "--protect", type=_non_empty, metavar="FOLDER", help="refuse changes to its files, even with --write"
    )
    remove = _command(
        add, "remove", "remove sounds from the library, but not from the disk; undo restores them"
    )
    remove.add_argument("paths", nargs="+", type=_non_empty, metavar="PATH")
    backup = _command(add, "backup", "save the library as one file")
    backup.add_argument("file", type=_path)
    restore = _command(add, "restore", "restore a backup, and keep a copy of the current library")
    restore.add_argument("file", type=_path)
    _add_archive_actions(add)


def _add_archive_actions(add: AddParser) -> None:
    fixity = _command(add, "fixity", "check files against their checksums, and say what has changed")
    fixity.add_argument("--accept", action="store_true", help="take the changed files for the right ones")
    manifest = _command(add, "manifest", "save the files' checksums as a BagIt manifest")
    manifest.add_argument("file", type=_path)
    for parser in (fixity, manifest):
        parser.add_argument("paths", nargs="*", type=_non_empty, metavar="PATH", help="default: every sound")
    locate = _command(add, "locate", "say where a folder that has gone is now")
    locate.add_argument("old", type=_non_empty)
    locate.add_argument("new", type=_non_empty)
    forget = _command(add, "forget", "remove a folder's sounds from the library, and scan it no more")
    forget.add_argument("folder", type=_non_empty)
    merge = _command(add, "merge", "take in another library's sounds and edits")
    merge.add_argument("file", type=_path)


def _command(add: AddParser, name: str, purpose: str) -> ArgumentParser:
    parser = add(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
    parser.add_argument("--library", type=_path, metavar="FILE", help="default: the main library")
    parser.set_defaults(refuse=parser.error)
    return parser


def _non_empty(path: str) -> str:
    """An unset shell variable must not be taken for the current folder, or for no path at all."""
    if not path:
        raise ArgumentTypeError("the path is empty")
    return path


def _path(text: str) -> Path:
    return Path(_non_empty(text))


def _pair(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} has no '='")
    return name, value


def _add_pairs(parser: ArgumentParser, flag: str, form: str, purpose: str) -> None:
    parser.add_argument(flag, type=_pair, action="append", default=[], metavar=form, help=purpose)


def _add_reviewer(parser: ArgumentParser) -> None:
    parser.add_argument("--reviewer", metavar="NAME", help="default: the window's, or your login name")


def _add_ignore_manifests(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--ignore-manifests", action="store_true", help="also change files that a checksum manifest lists"
    )


def _add_include_unsure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--include-unsure", action="store_true", help="also use the unsure guesses that nobody has reviewed"
    )


def _add_write(parser: ArgumentParser, warning: str) -> None:
    parser.add_argument(
        "--write", action="store_true", help=f"make the changes, instead of previewing them. {warning}"
    )
