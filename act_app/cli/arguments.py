"""Parse the command line."""

import os
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from act_app import __version__
from act_app.cli.flags import (
    add_captioning,
    add_device,
    add_model_choices,
    add_precision,
    add_track,
    whole_number,
)
from act_app.cli.library_arguments import add_library_commands
from act_app.cli.live_arguments import add_alerts, add_live
from act_app.cli.wildcards import expand_wildcards
from act_core.model_store.catalogue import SEARCH_MODELS, WHISPERS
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
_NOT_A_FLAG = "\0"  # a prefix that hides a leading dash from argparse; no real argument can contain it


def parse(argv: Sequence[str]) -> Namespace:
    arguments = _parse(argv)
    if sys.platform == "win32":
        for name in {"paths", "files"} & vars(arguments).keys():
            setattr(arguments, name, expand_wildcards(getattr(arguments, name)))
    return arguments


def _parse(argv: Sequence[str]) -> Namespace:
    if not argv or (argv[0] not in COMMANDS and _are_paths(argv)):
        return Namespace(command="window", paths=list(argv), listen=False)
    if list(argv) == ["--listen"]:
        return Namespace(command="window", paths=[], listen=True)
    parser = ArgumentParser(
        prog="act-captioner",
        description="Describe a sound in a sentence. With no arguments, or only paths, the window opens.",
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    parser.add_argument("--listen", action="store_true", help="open the window and start listening")
    commands = parser.add_subparsers(dest="command", required=True)
    caption = commands.add_parser("caption", help="caption files and folders")
    _add_caption(caption)
    add_live(commands.add_parser("live", help="caption a microphone in real time, with alerts"))
    add_alerts(commands.add_parser("alerts", help="list the alert sounds, or teach a new one"))
    add_library_commands(commands.add_parser)
    _add_models(commands.add_parser("models", help="list, download, import, export and remove models"))
    _add_train(commands.add_parser("train", help="train or fine-tune a model from a recipe"))
    _add_evaluate(commands.add_parser("evaluate", help="score a model, or a file of predictions"))
    commands.add_parser("doctor", help="check the installation, devices and models")
    desktop = commands.add_parser("desktop", help="add the app to the applications menu (Linux only)")
    desktop.add_argument("--remove", action="store_true", help="remove it from the menu instead")
    if argv[0] == "search":  # where -dog means NOT dog
        argv = [f" {word}" if re.match(r"-(?!-|h$)", word) else word for word in argv]
    if argv[0] != "caption":
        return parser.parse_args(argv)
    # A shell's `*.wav` may bring a name with a leading dash, and flags may stand between paths.
    marked = [_NOT_A_FLAG + word if _is_dashed_file(word) else word for word in argv[1:]]
    return caption.parse_intermixed_args(marked, Namespace(command="caption", usage_error=caption.error))


def _are_paths(words: Sequence[str]) -> bool:
    """Whether all are, or look like, paths. A bare word that names no file is probably a mistyped command."""
    return all(os.path.lexists(word) or _looks_like_path(word) for word in words)


def _looks_like_path(word: str) -> bool:
    return not word.startswith("-") and ("." in word or os.sep in word)


def _is_dashed_file(word: str) -> bool:
    return word.startswith("-") and "." in word and os.path.lexists(word)


def _unmarked(word: str) -> str:
    return word.removeprefix(_NOT_A_FLAG)


def _add_caption(parser: ArgumentParser) -> None:
    parser.add_argument(
        "paths", nargs="+", type=_unmarked, metavar="PATH", help="sounds, videos, or folders of them"
    )
    parser.add_argument("--format", choices=FORMATS, help="default: from the extension of --output, or text")
    parser.add_argument(
        "--output",
        type=_unmarked,
        metavar="PATH",
        help="the file to write, or a folder for the subtitles of several inputs",
    )
    parser.add_argument("--include-unsure", action="store_true", help="keep unsure guesses in subtitles")
    add_captioning(parser, "beam_size", "max_words", "top_tags")
    add_track(parser)


def _add_models(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("list", help="show the installed models")
    get = actions.add_parser("get", help="download and install a model")
    get.add_argument(
        "name", type=whisper_name, choices=["efficientat", *SEARCH_MODELS, *WHISPERS, "speakers"]
    )
    get.add_argument(
        "--from",
        dest="source",
        type=Path,
        metavar="FILE",
        help="install from a folder (for EfficientAT, a .pt or .safetensors file) instead of downloading",
    )
    actions.add_parser("remove", help="delete an installed model").add_argument("name")
    rename = actions.add_parser("rename", help="rename an installed model")
    rename.add_argument("name")
    rename.add_argument("new_name")
    export = actions.add_parser("export", help="save a model as one file")
    export.add_argument("name")
    export.add_argument("file", type=Path)
    import_ = actions.add_parser(
        "import", help="install an exported file, a model's folder or a run's best epoch"
    )
    import_.add_argument("source", type=Path)
    import_.add_argument("--name", help="default: the source's name")
    act = actions.add_parser("import-act", help="convert a checkpoint from the original ACT code")
    act.add_argument("checkpoint", type=Path)
    act.add_argument("--vocabulary", type=Path, required=True, help="words_list.p, or the csv_files folder")
    act.add_argument(
        "--heads",
        type=whole_number(range(1, 65)),
        metavar="N",
        help="the decoder's attention heads (default: 4 if it has 2 layers, otherwise 8)",
    )
    act.add_argument("--name", required=True, help="the name to install it under")


def _add_train(parser: ArgumentParser) -> None:
    parser.add_argument(
        "recipe", metavar="RECIPE", help="a TOML file, a built-in recipe's name, or a run's folder to resume"
    )
    parser.add_argument(
        "--set",
        dest="overrides",
        action="extend",
        nargs="+",
        default=[],
        metavar="KEY=VALUE",
        help="override values in the recipe",
    )
    parser.add_argument(
        "--output", type=Path, metavar="FOLDER", help="the run's folder (default: runs/RECIPE)"
    )
    parser.add_argument("--check", action="store_true", help="check the data for problems, without training")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    add_device(parser)


def _add_evaluate(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--references", "--data", type=Path, required=True, help="a table, or a folder of examples"
    )
    parser.add_argument(
        "--predictions", type=Path, metavar="FILE", help="score these captions instead of running a model"
    )
    parser.add_argument(
        "--audio", type=Path, metavar="FOLDER", help="where the recordings are (default: the table's folder)"
    )
    parser.add_argument("--split", help="use only the rows with this value in their `split` column")
    parser.add_argument(
        "--save-predictions", type=Path, metavar="FILE", help="write the captions as a DCASE table"
    )
    parser.add_argument(
        "--save-scores", type=Path, metavar="FILE", help="write each clip's scores as a table"
    )
    parser.add_argument("--format", choices=("text", "json"), default="text")
    add_model_choices(parser, "beam_size", "max_words")
    add_precision(parser)
