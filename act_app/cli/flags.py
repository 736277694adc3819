"""Flags that several commands share."""

from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable

from act_core.options import DEVICES, LIMITS, PRECISIONS, STYLES, Options


def add_captioning(parser: ArgumentParser, *options: str) -> None:
    parser.add_argument(
        "--style", choices=STYLES, default=Options.style, help="a label is short: dog barking"
    )
    add_model_choices(parser, *options)
    parser.add_argument("--precision", choices=PRECISIONS, default="auto", help="auto: float16 on a GPU only")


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
