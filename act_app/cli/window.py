"""`act-captioner [PATH...]`: the window or, where none can open, captions in the terminal."""

import sys
from argparse import Namespace

from act_app.cli.arguments import parse
from act_app.system import why_no_window
from act_core.errors import DeviceError
from act_resources import sample_sounds


def run(arguments: Namespace) -> int:
    reason = why_no_window()
    if reason and arguments.listen:
        raise DeviceError(
            f"the window cannot open: {reason}. To listen in the terminal, run: act-captioner live"
        )
    if reason:
        from act_app.cli import caption

        print(f"The window cannot open: {reason}", file=sys.stderr)
        print(
            f"Captioning {'your files' if arguments.paths else 'the sample sounds'} here instead.",
            file=sys.stderr,
        )
        paths = arguments.paths or [str(sample) for sample in sample_sounds()]
        return caption.run(parse(["caption", *paths]))

    from act_app.window.launch import launch

    return launch(arguments.paths, listen=arguments.listen)
