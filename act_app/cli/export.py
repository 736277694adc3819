"""`act-captioner export`."""

import sys
from argparse import Namespace

from act_app.cli.previews import existing_library
from act_core.options import TIMED_EXPORTS


def run(arguments: Namespace) -> int:
    with existing_library(arguments) as library:
        ids = library.ids(arguments.query)
        if not arguments.sidecars and arguments.output in (None, "-"):
            if arguments.format in TIMED_EXPORTS and len(ids) > 1:
                arguments.refuse(
                    f"{arguments.format} needs a file for each recording: give --output a folder"
                )
            sys.stdout.writelines(library.exports.render(ids, arguments.format))
            return 0
        errors = library.export(ids, arguments.format, arguments.output)
    for error in errors:
        print(f"error: {error}", file=sys.stderr)
    return int(bool(errors))
