"""`act-captioner caption`."""

import sys
from argparse import Namespace
from collections.abc import Iterable, Iterator
from pathlib import Path

from tqdm import tqdm

from act_app import error_log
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
    extension = output.suffix[1:].lower().replace("jsonl", "json") if output else ""
    format_name = arguments.format or (extension if extension in FORMATS else "text")
    # A folder with no recordings stays in the list, to be reported in its turn.
    paths = [found for given in arguments.paths for found in list(find_recordings([given])) or [given]]
    into_folder = format_name in SUBTITLES and output is not None and output.is_dir()
    if format_name in SUBTITLES and len(paths) > 1 and not into_folder:
        arguments.refuse("subtitles are for one recording each: give --output an existing folder")

    job = Job(arguments, paths)
    if output is None:
        for text in render(job, format_name):
            with tqdm.external_write_mode():
                print(text, end="", flush=True)
    elif into_folder:
        _save_each(job, format_name, output)
    else:
        _save(job, format_name, output)
    return int(job.failed)


class Job:
    """Captions each path in turn, with progress, warnings and failures on standard error."""

    def __init__(self, arguments: Namespace, paths: list[str]) -> None:
        self._options = options_of(arguments)
        warm_up()
        error_log.watch()
        from act_core import Captioner

        self._captioner = Captioner(arguments.model, device=arguments.device, precision=arguments.precision)
        self._paths, self.failed = paths, False

    def __iter__(self) -> Iterator[Result]:
        layout = "{percentage:3.0f}%|{bar}| {desc} [{elapsed}<{remaining}]"
        with tqdm(
            total=len(self._paths), bar_format=layout, delay=1, leave=False, disable=None, miniters=0
        ) as bar:
            done = 0

            def progress(_: str, heard_s: float, total_s: float | None) -> None:
                bar.set_description_str(f"file {done + 1} of {len(self._paths)}", refresh=False)
                bar.update(done + (min(1, heard_s / total_s) if total_s else 0) - bar.n)

            for result in self._captioner.caption_each(self._paths, self._options, progress):
                done += 1
                if isinstance(result, Failure):
                    self.fail(result.error)
                for warning in () if isinstance(result, Failure) else result.warnings:
                    tqdm.write(f"warning: {result.path}: {warning}", file=sys.stderr)
                yield result

    def fail(self, error: object) -> None:
        self.failed = True
        tqdm.write(f"error: {error}", file=sys.stderr)


def _save(results: Iterable[Result], format_name: str, path: Path) -> None:
    save_text(render(results, format_name), path, encoding=encoding_of(format_name))


def _save_each(job: Job, format_name: str, folder: Path) -> None:
    used: set[str] = set()
    for result in job:
        if not isinstance(result, Failure):
            name = stem = Path(result.path or "").stem
            copies = 1
            while name.casefold() in used:  # takes of one name, from several folders
                copies += 1
                name = f"{stem} ({copies})"
            used.add(name.casefold())
            try:
                _save([result], format_name, folder / f"{name}.{format_name}")
            except CaptionerError as error:
                job.fail(error)
