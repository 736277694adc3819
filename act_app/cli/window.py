"""`act-captioner [PATH...]`: the window or, where none can open, captions in the terminal."""

import sys
from argparse import Namespace

from act_app.cli.arguments import parse
from act_app.system import why_no_window
from act_core.errors import DeviceError
from act_resources import sample_sounds


def run(arguments: Namespace) -> int:
    if (obstacle := why_no_window()) and arguments.listen:
        raise DeviceError(f"the window cannot open: {obstacle}. `act-captioner live` listens in a terminal")
    if obstacle:
        from act_app.cli import caption

        print(f"The window cannot open: {obstacle}", file=sys.stderr)
        print(
            f"Captioning {'your files' if arguments.paths else 'the sample sounds'} here instead.",
            file=sys.stderr,
        )
        return caption.run(parse(["caption", *(arguments.paths or map(str, sample_sounds()))]))

    from act_app.window.launch import launch

    return launch(arguments.paths, listen=arguments.listen)
