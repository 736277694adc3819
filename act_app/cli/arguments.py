"""The command line's grammar."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path

from act_app import __version__
from act_core.options import DEVICES, FORMATS, LIMITS, PRECISIONS, Options

COMMANDS = ("caption", "models", "doctor")
_PLAIN = "\0"  # marks an argument that is no flag; no real argument can hold it


def parse(argv: Sequence[str]) -> Namespace:
    if not argv or (argv[0] not in COMMANDS and _are_paths(argv)):
        return Namespace(command="window", paths=list(argv))
    parser = ArgumentParser(
        prog="act-captioner",
        description="Say in a sentence what a sound is. With no arguments, or only paths, the window opens.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)
    caption = commands.add_parser("caption", help="caption files and folders")
    _add_caption(caption)
    _add_models(commands.add_parser("models", help="list, fetch, import and remove models"))
    commands.add_parser("doctor", help="say what this machine can do, and what it lacks")
    if argv[0] != "caption":
        return parser.parse_args(argv)
    # A shell's `*.wav` may bring a name with a leading dash, and flags may stand between paths.
    marked = [_PLAIN + word if _is_dashed_file(word) else word for word in argv[1:]]
    return caption.parse_intermixed_args(marked, Namespace(command="caption", refuse=caption.error))


def _are_paths(words: Sequence[str]) -> bool:
    """A lone word that names no file is more likely a mistyped command."""
    return all(os.path.lexists(w) or (not w.startswith("-") and ("." in w or os.sep in w)) for w in words)


def _is_dashed_file(word: str) -> bool:
    return word.startswith("-") and "." in word and os.path.lexists(word)


def _unmarked(word: str) -> str:
    return word.removeprefix(_PLAIN)


def _add_caption(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", type=_unmarked, metavar="PATH", help="sounds, videos, or folders of them"
    )
    parser.add_argument("--format", choices=FORMATS, help="default: by the extension of --output, else text")
    parser.add_argument(
        "--output", type=_unmarked, metavar="PATH", help="a file; for subtitles of several inputs, a folder"
    )
    parser.add_argument("--model", help="a name, a folder or a hub id (default: the best one installed)")
    meanings = {
        "beam_size": "captions searched at once",
        "max_words": "longest caption",
        "top_tags": "tags given",
    }
    for name, meaning in meanings.items():
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            type=_whole_number(LIMITS[name]),
            default=getattr(Options, name),
            metavar="N",
            help=f"{meaning} (default: %(default)s)",
        )
    parser.add_argument("--device", choices=DEVICES, default="auto", help="auto: a GPU if there is one")
    parser.add_argument("--precision", choices=PRECISIONS, default="auto", help="auto: float16 on a GPU only")


def _add_models(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("list", help="show the installed models")
    get = actions.add_parser("get", help="download and install a model")
    get.add_argument("name", choices=["efficientat"])
    get.add_argument("--from", dest="source", type=Path, metavar="FILE", help="a local .pt or .safetensors")
    actions.add_parser("remove", help="delete an installed model").add_argument("name")
    act = actions.add_parser("import-act", help="convert a checkpoint of ACT's authors")
    act.add_argument("checkpoint", type=Path)
    act.add_argument("--vocabulary", type=Path, required=True, help="words_list.p, or the csv_files folder")
    act.add_argument(
        "--heads", type=_whole_number(range(1, 65)), metavar="N", help="default: 4 for 2 layers, else 8"
    )
    act.add_argument("--name", required=True)


def _whole_number(allowed: range) -> Callable[[str], int]:
    def convert(text: str) -> int:
        if not text.isdecimal() or int(text) not in allowed:
            raise ArgumentTypeError(
                f"expected a whole number from {allowed[0]} to {allowed[-1]}, not {text!r}"
            )
        return int(text)

    return convert
