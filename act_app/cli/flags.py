"""Flags that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable

from act_core.options import DEVICES, LANGUAGES, LIMITS, PRECISIONS, SPEAKER_COUNTS, STYLES, TRACKS, Options


def add_captioning(parser: ArgumentParser, *options: str) -> None:
    parser.add_argument(
        "--style",
        choices=STYLES,
        default=Options.style,
        help="a sentence (the default), or a short label such as 'dog barking'",
    )
    add_model_choices(parser, *options)
    add_precision(parser)
    add_speech(parser)


def add_model_choices(parser: ArgumentParser, *options: str) -> None:
    """Add --model, --device, and a flag for each of these numeric fields of `Options`."""
    parser.add_argument(
        "--model",
        help="a name, a folder or a hub id (default: builtin, fused with efficientat once that is installed)",
    )
    help_texts = {
        "beam_size": "beam search width",
        "max_words": "maximum words in a caption",
        "top_tags": "number of tags to report",
    }
    for name in options:
        parser.add_argument(
            f"--{name.replace('_', '-')}",
            type=whole_number(LIMITS[name]),
            default=getattr(Options, name),
            metavar="N",
            help=f"{help_texts[name]} (default: %(default)s)",
        )
    add_device(parser)


def add_track(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--track",
        type=whole_number(TRACKS),
        metavar="N",
        help="which of a file's sound tracks to use, from 1 (default: its main one, unless that is silent)",
    )


def add_device(parser: ArgumentParser) -> None:
    parser.add_argument("--device", choices=DEVICES, default="auto", help="default: auto, a GPU if available")


def add_precision(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--precision",
        choices=PRECISIONS,
        default="auto",
        help="default: auto, the fastest tested one for the device",
    )


def whole_number(allowed: range) -> Callable[[str], int]:
    """An argparse type that accepts the numbers in `allowed`."""

    def convert(text: str) -> int:
        if not text.isdecimal() or int(text) not in allowed:
            raise ArgumentTypeError(
                f"expected a whole number from {allowed[0]} to {allowed[-1]}, not {text!r}"
            )
        return int(text)

    return convert


def add_speech(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("spoken words", "Each of these implies --speech.")
    group.add_argument("--speech", action="store_true", help="also transcribe speech, with Whisper")
    group.add_argument(
        "--speech-model",
        metavar="MODEL",
        help=(
            "a name such as whisper-base, a folder or a hub id, downloaded if needed "
            "(default: the largest installed)"
        ),
    )
    group.add_argument(
        "--language", type=_language, metavar="CODE", help="such as en or de (default: detected)"
    )
    group.add_argument("--translate", action="store_true", help="translate the speech into English")
    group.add_argument("--speakers", action="store_true", help="say who speaks each line")
    group.add_argument(
        "--speaker-count",
        type=whole_number(SPEAKER_COUNTS),
        metavar="N",
        help="how many people speak; implies --speakers (default: estimated)",
    )
    group.add_argument(
        "--terms", metavar="LIST", help="names and words for Whisper to expect, between commas"
    )


def _language(text: str) -> str | None:
    code = text.lower().replace("_", "-").partition("-")[0]
    if code not in (*LANGUAGES, "auto"):
        raise ArgumentTypeError(f"expected one of {' '.join(LANGUAGES)}, not {text!r}")
    return None if code == "auto" else code
