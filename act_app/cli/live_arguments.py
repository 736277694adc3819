"""The arguments of `live` and `alerts`."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from act_app.cli.flags import add_captioning, whole_number
from act_core.live.destinations import MessageError, parse_address
from act_core.tagging.alert_kinds import DEFAULT_KINDS, KINDS, NO_SAFETY_DEVICE, SENSITIVITIES


def add_live(parser: ArgumentParser) -> None:
    parser.description = f"Caption sound as it happens, until Ctrl-C. {NO_SAFETY_DEVICE}"
    parser.add_argument(
        "--input",
        metavar="SOURCE",
        help=(
            "part of a microphone's name, `output` for the computer's own sound, a file, "
            "or - for standard input (default: the system's microphone)"
        ),
    )
    parser.add_argument("--list", action="store_true", help="list the input devices, and exit")
    parser.add_argument("--format", choices=("text", "json"), default="text", help="(default: text)")
    parser.add_argument("--record", type=Path, metavar="FILE", help="also save the sound to a new FLAC file")
    raw = parser.add_argument_group(
        "standard input", "The format of raw 16-bit samples. WAV, FLAC, Ogg and MP3 do not need these."
    )
    raw.add_argument(
        "--rate",
        type=whole_number(range(1_000, 768_001)),
        default=16_000,
        metavar="HZ",
        help="(default: 16000)",
    )
    raw.add_argument(
        "--channels", type=whole_number(range(1, 257)), default=1, metavar="N", help="(default: 1)"
    )
    alerts = parser.add_argument_group(
        "alerts", "You can repeat --alert and --alert-word, and add =low or =high to set one's sensitivity."
    )
    alerts.add_argument(
        "--alert",
        action="append",
        metavar="SOUND",
        help=f"{', '.join(KINDS)}, a taught sound's name, any class such as Cat, or none "
        f"(default: all but {', '.join(key for key in KINDS if key not in DEFAULT_KINDS)})",
    )
    alerts.add_argument(
        "--alert-word", action="append", default=[], metavar="WORD", help="a spoken word; implies --speech"
    )
    alerts.add_argument("--sensitivity", choices=SENSITIVITIES, default="normal", help="(default: normal)")
    alerts.add_argument(
        "--notify", action="store_true", help="also send alerts as desktop notifications, on Linux"
    )
    messages = parser.add_argument_group(
        "messages", "Alerts, and the loss of the input, can be sent to a phone or a smart home, as text."
    )
    messages.add_argument("--ntfy", type=_address, metavar="URL", help="the address of an ntfy topic")
    messages.add_argument("--webhook", type=_address, metavar="URL", help="an address to post JSON to")
    messages.add_argument("--test-message", action="store_true", help="send a test to each, and exit")
    add_captioning(parser, "beam_size", "max_words")
    parser.set_defaults(refuse=parser.error)


def _address(typed: str) -> str:
    try:
        return parse_address(typed)
    except MessageError as error:
        raise ArgumentTypeError(str(error)) from error


def add_alerts(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("list", help="list the sounds that can raise an alert")
    teach = actions.add_parser(
        "teach", help="teach a new sound from three or more recordings, or add recordings to one"
    )
    teach.add_argument("name")
    teach.add_argument("files", nargs="+", metavar="FILE")
    teach.add_argument("--replace", action="store_true", help="delete the sound's earlier recordings")
    forget = actions.add_parser("forget", help="delete a taught sound and its recordings")
    forget.add_argument("name")
