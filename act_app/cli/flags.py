"""Flags that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable

from act_core.options import DEVICES, LANGUAGES, LIMITS, PRECISIONS, STYLES, Options


def add_captioning(parser: ArgumentParser, *options: str) -> None:
    parser.add_argument(
        "--style", choices=STYLES, default=Options.style, help="a label is short: dog barking"
    )
    add_model_choices(parser, *options)
    parser.add_argument(
        "--precision", choices=PRECISIONS, default="auto", help="auto: the fastest that was checked"
    )
    add_speech(parser)


def add_model_choices(parser: ArgumentParser, *options: str) -> None:
    parser.add_argument("--model", help="a name, a folder or a hub id (default: the best one installed)")
    meanings = {
        "beam_size": "captions searched at once",
        "max_words": "longest caption",
        "top_tags": "tags given",
    }
    for name in options:
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            type=whole_number(LIMITS[name]),
            default=getattr(Options, name),
            metavar="N",
            help=f"{meanings[name]} (default: %(default)s)",
        )
    add_device(parser)


def add_device(parser: ArgumentParser) -> None:
    parser.add_argument("--device", choices=DEVICES, default="auto", help="auto: a GPU if there is one")


def whole_number(allowed: range) -> Callable[[str], int]:
    def convert(text: str) -> int:
        if not text.isdecimal() or int(text) not in allowed:
            raise ArgumentTypeError(
                f"expected a whole number from {allowed[0]} to {allowed[-1]}, not {text!r}"
            )
        return int(text)

    return convert


def add_speech(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("spoken words", "Each of these implies --speech.")
    group.add_argument("--speech", action="store_true", help="transcribe them too, with Whisper")
    group.add_argument(
        "--speech-model",
        metavar="MODEL",
        help=(
            "such as whisper-base, a folder or a hub id; fetched if need be (default: the largest installed)"
        ),
    )
    group.add_argument(
        "--language", type=_language, metavar="CODE", help="such as en or de (default: detected)"
    )
    group.add_argument("--translate", action="store_true", help="into English")


def _language(text: str) -> str | None:
    code = text.lower().replace("_", "-").partition("-")[0]
    if code not in (*LANGUAGES, "auto"):
        raise ArgumentTypeError(f"expected one of {' '.join(LANGUAGES)}, not {text!r}")
    return None if code == "auto" else code
