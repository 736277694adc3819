"""`act-captioner caption`."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path

from tqdm import tqdm

from act_app.cli.choices import options_of
from act_core.audio.files.discovery import find_recordings
from act_core.audio.files.isolation import warm_up
from act_core.errors import CaptionerError
from act_core.formats.results import encoding_of, render
from act_core.options import FORMATS
from act_core.output import save_text
from act_core.timeline import Failure, Result

SUBTITLES = ("srt", "vtt")


def run(arguments: Namespace) -> int:
    output = Path(arguments.output) if arguments.output not in (None, "-") else None
    format_name = arguments.format or _format_of(output)
    paths: list[str] = []
    for given in arguments.paths:
        # A folder with no recordings stays in the list, so that it is reported in order.
        paths += list(find_recordings([given])) or [given]
    into_folder = format_name in SUBTITLES and output is not None and output.is_dir()
    if format_name in SUBTITLES and len(paths) > 1 and not into_folder:
        arguments.usage_error("for subtitles of several recordings, --output must be an existing folder")

    results = CaptionResults(arguments, paths)
    if output is None:
        for text in render(results, format_name):
            with tqdm.external_write_mode():
                print(text, end="", flush=True)
    elif into_folder:
        _save_each(results, format_name, output)
    else:
        _save(results, format_name, output)
    return 1 if results.failed else 0


def _format_of(output: Path | None) -> str:
    extension = output.suffix[1:].lower() if output else ""
    if extension == "jsonl":
        return "json"
    return extension if extension in FORMATS else "text"


class CaptionResults:
    """Yields each path's result in order, and prints progress, warnings and errors to standard error."""

    def __init__(self, arguments: Namespace, paths: list[str]) -> None:
        self._options = options_of(arguments)
        warm_up()
        from act_core import Captioner

        self._captioner = Captioner(arguments.model, device=arguments.device, precision=arguments.precision)
        self._paths = paths
        self.failed = False

    def __iter__(self) -> Iterator[Result]:
        layout = "{percentage:3.0f}%|{bar}| {desc} [{elapsed}<{remaining}]"
        with tqdm(
            total=len(self._paths), bar_format=layout, delay=1, leave=False, disable=None, miniters=0
        ) as bar:
            done = 0

            def progress(_: str, done_s: float, total_s: float | None) -> None:
                bar.set_description_str(f"file {done + 1} of {len(self._paths)}", refresh=False)
                fraction = min(1, done_s / total_s) if total_s else 0
                bar.update(done + fraction - bar.n)

            for result in self._captioner.caption_each(self._paths, self._options, progress):
                done += 1
                if isinstance(result, Failure):
                    self.report_error(result.error)
                else:
                    for warning in result.warnings:
                        tqdm.write(f"warning: {result.path}: {warning}", file=sys.stderr)
                yield result

    def report_error(self, error: object) -> None:
        self.failed = True
        tqdm.write(f"error: {error}", file=sys.stderr)


def _save(results: Iterable[Result], format_name: str, path: Path) -> None:
    save_text(render(results, format_name), path, encoding=encoding_of(format_name))


def _save_each(results: CaptionResults, format_name: str, folder: Path) -> None:
    """Write a subtitle file for each recording, numbering those that share a name."""
    used: set[str] = set()
    for result in results:
        if not isinstance(result, Failure):
            name = stem = Path(result.path or "").stem
            copies = 1
            while name.casefold() in used:
                copies += 1
                name = f"{stem} ({copies})"
            used.add(name.casefold())
            try:
                _save([result], format_name, folder / f"{name}.{format_name}")
            except CaptionerError as error:
                results.report_error(error)
