"""The grammar of `live` and `alerts`."""

from argparse import ArgumentParser
from pathlib import Path

from act_app.cli.flags import add_captioning, whole_number
from act_core.live.alerts.kinds import KINDS, NO_SAFETY_DEVICE, SENSITIVITIES


def add_live(parser: ArgumentParser) -> None:
    parser.description = f"Caption sound as it happens, until Ctrl-C. {NO_SAFETY_DEVICE}"
    parser.add_argument(
        "--input",
        metavar="SOURCE",
        help=(
            "a microphone's name, `output` for the computer's own "
            "sound, a file, or - (default: the microphone)"
        ),
    )
    parser.add_argument("--list", action="store_true", help="only list the devices")
    parser.add_argument("--format", choices=("text", "json"), default="text")
    parser.add_argument(
        "--record", type=Path, metavar="FILE", help="also store the sound, as a new FLAC file"
    )
    raw = parser.add_argument_group(
        "standard input", "For bare 16-bit samples. WAV, FLAC and Ogg say their own."
    )
    raw.add_argument("--rate", type=whole_number(range(1_000, 768_001)), default=16_000, metavar="HZ")
    raw.add_argument("--channels", type=whole_number(range(1, 257)), default=1, metavar="N")
    alerts = parser.add_argument_group("alerts", "Each may end in =low or =high, and be given many times.")
    alerts.add_argument(
        "--alert",
        action="append",
        metavar="SOUND",
        help=f"{', '.join(KINDS)}, a taught one, or none (default: all)",
    )
    alerts.add_argument("--alert-word", action="append", default=[], metavar="WORD", help="implies --speech")
    alerts.add_argument("--sensitivity", choices=SENSITIVITIES, default="normal")
    alerts.add_argument("--notify", action="store_true", help="also as desktop notifications, on Linux")
    add_captioning(parser, "beam_size", "max_words")
    parser.set_defaults(refuse=parser.error)


def add_alerts(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("list", help="show the sounds that it can alert to")
    teach = actions.add_parser("teach", help="teach it a sound, from three to five recordings")
    teach.add_argument("name")
    teach.add_argument("files", nargs="+", metavar="FILE")
    actions.add_parser("forget", help="delete a taught sound").add_argument("name")
