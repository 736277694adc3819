"""`act-captioner export`."""

import sys
from argparse import Namespace

from act_app.cli.previews import existing_library
from act_core.library.export_formats import BYTES, EXPORT_FORMATS
from act_core.text import count_of


def run(arguments: Namespace) -> int:
    format_name = arguments.format
    include_unsure = arguments.include_unsure
    errors = []
    with existing_library(arguments) as library:
        ids = library.ids(arguments.query)
        if arguments.sidecars or arguments.output not in (None, "-"):
            errors = library.export(ids, format_name, arguments.output, include_unsure=include_unsure)
        elif EXPORT_FORMATS[format_name].encoding == BYTES:
            arguments.refuse(f"{format_name} cannot be printed: give --output a file or a folder")
        elif len(ids) > 1 and EXPORT_FORMATS[format_name].render_many is None:
            arguments.refuse(f"{format_name} needs a file for each recording: give --output a folder")
        else:
            sys.stdout.writelines(library.exports.render(ids, format_name, include_unsure=include_unsure))
        if not include_unsure and (unsure := library.exports.count_with_guesses(ids, format_name)):
            sounds = count_of(unsure, "sound")
            print(
                f"note: left out unsure guesses about {sounds}; --include-unsure keeps them", file=sys.stderr
            )
    for error in errors:
        print(f"error: {error}", file=sys.stderr)
    return 1 if errors else 0
