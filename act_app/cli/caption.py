"""`act-captioner caption`."""

import os
import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from tqdm import tqdm

from act_app.cli.choices import options_of
from act_app.cli.offer import offer_efficientat
from act_core.audio.files.discovery import find_recordings
from act_core.audio.files.isolation import warm_up
from act_core.formats.description import overview_of
from act_core.formats.guesses import without_unsure_segments
from act_core.formats.results import SUBTITLE_FORMATS, encoding_of, render
from act_core.formats.technical_notes import note_line
from act_core.library.export_files import ExportFiles, HomeReceipts, SaveOutcome
from act_core.options import FORMATS
from act_core.output import OutputError, fitted_name, save_rows
from act_core.text import count_of
from act_core.timeline import Failure, Result, Timeline


def run(arguments: Namespace) -> int:
    if arguments.output == "":
        arguments.usage_error("argument --output: the path is empty")
    output = Path(arguments.output) if arguments.output not in (None, "-") else None
    format_name = arguments.format or _format_of(output)
    paths: list[str] = []
    for given in arguments.paths:
        # A folder with no recordings stays in the list, so that it is reported in order.
        paths += list(find_recordings([given])) or [given]
    is_subtitles = format_name in SUBTITLE_FORMATS
    names_folder = output is not None and (output.is_dir() or arguments.output.endswith(("/", os.sep)))
    into_folder = is_subtitles and names_folder
    if names_folder and not is_subtitles:
        raise OutputError(f"{output}: this is a folder; name a file to write")
    if is_subtitles and len(paths) > 1 and not into_folder:
        arguments.usage_error("for subtitles of several recordings, --output must be a folder, such as out/")

    captioning = CaptionResults(arguments, paths)
    results = _without_guesses(captioning) if is_subtitles and not arguments.include_unsure else captioning
    if output is None:
        for text in render(results, format_name):
            with tqdm.external_write_mode():
                print(text, end="", flush=True)
    elif into_folder:
        files = ExportFiles(HomeReceipts(), encoding_of(format_name))
        for timeline in (result for result in results if isinstance(result, Timeline)):
            try:
                _save_in_folder(timeline, format_name, output, files)
            except OutputError as error:
                captioning.report_error(error)
    else:
        save_rows(
            _at_least_one(render(results, format_name), output), output, encoding=encoding_of(format_name)
        )
    return 1 if captioning.failed else 0


def _format_of(output: Path | None) -> str:
    extension = output.suffix[1:].lower() if output else ""
    if extension == "jsonl":
        return "json"
    return extension if extension in FORMATS else "text"


class CaptionResults:
    """Yields each path's result in order, and prints progress, warnings and errors to standard error."""

    def __init__(self, arguments: Namespace, paths: list[str]) -> None:
        self._options = options_of(arguments)
        offer_efficientat(arguments.model)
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

            def progress(_path: str, done_s: float, total_s: float | None) -> None:
                bar.set_description_str(f"file {done + 1} of {len(self._paths)}", refresh=False)
                fraction = min(1, done_s / total_s) if total_s else 0
                bar.update(done + fraction - bar.n)

            # No format has the words' attention.
            for result in self._captioner.caption_each(self._paths, self._options, progress, attention=False):
                done += 1
                if isinstance(result, Failure):
                    self.report_error(result.error)
                else:
                    for warning in result.warnings:
                        tqdm.write(f"warning: {result.path}: {warning}", file=sys.stderr)
                    for note in result.technical_notes:
                        tqdm.write(f"note: {result.path}: {note_line(note)}", file=sys.stderr)
                    if overview := overview_of(result):
                        tqdm.write(f"index: {result.path}: {overview}", file=sys.stderr)
                yield result

    def report_error(self, error: object) -> None:
        self.failed = True
        tqdm.write(f"error: {error}", file=sys.stderr)


def _without_guesses(results: Iterable[Result]) -> Iterator[Result]:
    for result in results:
        if isinstance(result, Failure):
            yield result
            continue
        sure = without_unsure_segments(result)
        if omitted := len(result.segments) - len(sure.segments):
            note = f"left out {count_of(omitted, 'unsure caption')}; --include-unsure keeps such guesses"
            tqdm.write(f"note: {result.path}: {note}", file=sys.stderr)
        yield sure


def _at_least_one(texts: Iterator[str], output: Path) -> Iterator[str]:
    """If every input fails, the old file must not be replaced by an empty one."""
    first = next(texts, None)
    if first is None:
        raise OutputError(f"{output}: it was not written, because nothing could be captioned")
    yield first
    yield from texts


def _save_in_folder(timeline: Timeline, format_name: str, folder: Path, files: ExportFiles) -> None:
    """Save subtitles under the recording's name, with a number if another file has that name."""
    recording = Path(timeline.path or "")
    text = "".join(render([timeline], format_name))
    for number in count(1):
        ending = f".{format_name}" if number == 1 else f" ({number}).{format_name}"
        path = folder / fitted_name(recording.stem, ending)
        outcome = files.save(text, path, os.path.realpath(recording), make_folder=True)
        if outcome is SaveOutcome.SAVED:
            if number > 1:
                tqdm.write(f"note: {recording}: its subtitles are in {path}", file=sys.stderr)
            return
        if outcome is SaveOutcome.FOREIGN:
            warning = "someone else wrote or changed this file, so it was not replaced"
            tqdm.write(f"warning: {path}: {warning}", file=sys.stderr)
