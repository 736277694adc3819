"""The `act-captioner` command. Each command's module is imported only when it runs."""

import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from act_app.cli.arguments import parse
from act_core.errors import CaptionerError, cause_of


def main(argv: Sequence[str] | None = None) -> int:
    _prepare_output()
    arguments = parse(sys.argv[1:] if argv is None else argv)
    # After parsing, so that --help does not wait for them.
    from act_app import error_log
    from act_core.runtime.process import configure_process

    configure_process()
    error_log.watch()
    try:
        status: int = import_module(f"act_app.cli.{arguments.command}").run(arguments)
        sys.stdout.flush()
    except CaptionerError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt as interrupt:
        for note in getattr(interrupt, "__notes__", ()):
            print(note, file=sys.stderr)
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python's last flush complains
        return 141
    except OSError as error:
        print(f"error: {error.filename or 'the output'}: {cause_of(error)}", file=sys.stderr)
        return 1
    except Exception as error:
        print(
            f"error: {error_log.explain(error)}. The details are in {error_log.log_file()}", file=sys.stderr
        )
        return 1
    return status


def _prepare_output() -> None:
    for name in ("stdout", "stderr"):
        if getattr(sys, name) is None:  # as under Windows' pythonw
            setattr(sys, name, Path(os.devnull).open("w"))  # noqa: SIM115
        stream = getattr(sys, name)
        if isinstance(stream, io.TextIOWrapper):  # a file name may hold any character, or invalid bytes
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
