"""The command line's grammar."""

import os
import re
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from act_app import __version__
from act_app.cli.flags import add_captioning, add_device, add_model_choices, whole_number
from act_app.cli.library_arguments import add_library_commands
from act_app.cli.live_arguments import add_alerts, add_live
from act_core.model_store.catalogue import WHISPERS
from act_core.model_store.whispers import whisper_name
from act_core.options import FORMATS

COMMANDS = (
    "caption",
    "live",
    "alerts",
    "desktop",
    "batch",
    "search",
    "export",
    "embed",
    "library",
    "models",
    "train",
    "evaluate",
    "doctor",
)
_PLAIN = "\0"  # marks an argument that is no flag; no real argument can hold it


def parse(argv: Sequence[str]) -> Namespace:
    if not argv or (argv[0] not in COMMANDS and _are_paths(argv)):
        return Namespace(command="window", paths=list(argv), listen=False)
    if list(argv) == ["--listen"]:
        return Namespace(command="window", paths=[], listen=True)
    parser = ArgumentParser(
        prog="act-captioner",
        description="Say in a sentence what a sound is. With no arguments, or only paths, the window opens.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    parser.add_argument("--listen", action="store_true", help="open the window, and start listening")
    commands = parser.add_subparsers(dest="command", required=True)
    caption = commands.add_parser("caption", help="caption files and folders")
    _add_caption(caption)
    add_live(commands.add_parser("live", help="caption a microphone as it happens, with alerts"))
    add_alerts(commands.add_parser("alerts", help="list the sounds that it alerts to, and teach it more"))
    add_library_commands(commands.add_parser)
    _add_models(commands.add_parser("models", help="list, fetch, import, export and remove models"))
    _add_train(commands.add_parser("train", help="train or fine-tune a model by a recipe"))
    _add_evaluate(commands.add_parser("evaluate", help="score a model, or a file of predictions"))
    commands.add_parser("doctor", help="say what this machine can do, and what it lacks")
    desktop = commands.add_parser("desktop", help="add the app to the applications menu, on Linux")
    desktop.add_argument("--remove", action="store_true")
    if argv[0] == "search":  # where -dog means NOT dog
        argv = [f" {word}" if re.match(r"-(?!-|h$)", word) else word for word in argv]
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
    add_captioning(parser, "beam_size", "max_words", "top_tags")


def _add_models(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("list", help="show the installed models")
    get = actions.add_parser("get", help="download and install a model")
    get.add_argument("name", type=whisper_name, choices=["efficientat", *WHISPERS])
    get.add_argument(
        "--from",
        dest="source",
        type=Path,
        metavar="FILE",
        help="a local .pt or .safetensors; for Whisper, a folder",
    )
    actions.add_parser("remove", help="delete an installed model").add_argument("name")
    rename = actions.add_parser("rename", help="rename an installed model")
    rename.add_argument("name")
    rename.add_argument("new_name")
    export = actions.add_parser("export", help="save a model as one file")
    export.add_argument("name")
    export.add_argument("file", type=Path)
    import_ = actions.add_parser(
        "import", help="install an exported file, a model's folder or a finished run"
    )
    import_.add_argument("source", type=Path)
    import_.add_argument("--name", help="default: the file's")
    act = actions.add_parser("import-act", help="convert a checkpoint of ACT's authors")
    act.add_argument("checkpoint", type=Path)
    act.add_argument("--vocabulary", type=Path, required=True, help="words_list.p, or the csv_files folder")
    act.add_argument(
        "--heads", type=whole_number(range(1, 65)), metavar="N", help="default: 4 for 2 layers, else 8"
    )
    act.add_argument("--name", required=True)


def _add_train(parser: ArgumentParser) -> None:
    parser.add_argument(
        "recipe", metavar="RECIPE", help="a TOML file, the name of one of ours, or a run to resume"
    )
    parser.add_argument(
        "--set",
        dest="overrides",
        action="extend",
        nargs="+",
        default=[],
        metavar="KEY=VALUE",
        help="override values",
    )
    parser.add_argument(
        "--output", type=Path, metavar="FOLDER", help="the run's folder (default: runs/RECIPE)"
    )
    parser.add_argument("--check", action="store_true", help="list what is wrong with the data, and stop")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    add_device(parser)


def _add_evaluate(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--references", "--data", type=Path, required=True, help="a table, or a folder of examples"
    )
    parser.add_argument("--predictions", type=Path, metavar="FILE", help="score these, and run no model")
    parser.add_argument("--audio", type=Path, metavar="FOLDER", help="default: the table's own folder")
    parser.add_argument("--split", help="only the rows with this in their `split` column")
    parser.add_argument(
        "--save-predictions", type=Path, metavar="FILE", help="write the captions as a DCASE table"
    )
    parser.add_argument("--format", choices=("text", "json"), default="text")
    add_model_choices(parser, "beam_size", "max_words")
