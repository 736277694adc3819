"""Turn a command's flags into options, asking the user and downloading a speech model where needed."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from act_app.cli.terminal import is_terminal
from act_core.model_store.catalogue import WHISPERS
from act_core.model_store.download import ByteProgress
from act_core.model_store.speakers import DOWNLOAD_MB, find_speaker_model, has_speaker_model
from act_core.model_store.whispers import RECOMMENDED, find_whisper, installed_whispers
from act_core.options import Options


def options_of(arguments: Namespace) -> Options:
    """The options that the flags ask for. Any speech model that they need is installed first."""
    options = Options(**{name: value for name, value in vars(arguments).items() if name in vars(Options())})
    if not options.speech:
        return options
    if options.speakers:
        _require_speaker_model()
    model = options.speech_model
    if model is None and not installed_whispers():
        question = f"No speech model is installed. Download {RECOMMENDED} ({WHISPERS[RECOMMENDED]} MB)?"
        model = RECOMMENDED if agrees(question) else None
    with download_bar() as progress:
        find_whisper(model, progress=progress)
    return replace(options, speech=True, speech_model=model)


def _require_speaker_model() -> None:
    if not has_speaker_model() and agrees(f"No speaker model is installed. Download it ({DOWNLOAD_MB} MB)?"):
        from act_core.model_store.import_speakers import fetch_speaker_model

        with download_bar() as progress:
            fetch_speaker_model(progress)
    find_speaker_model()


def agrees(question: str) -> bool | None:
    """Ask a yes-or-no question. Returns None if there is no terminal."""
    if not is_terminal(sys.stdin):
        return None
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    answer = sys.stdin.readline()
    if not answer:  # Ctrl-D does not end the line
        print(file=sys.stderr)
    return answer.strip().lower() in ("y", "yes")


@contextmanager
def download_bar() -> Iterator[ByteProgress]:
    """Yields a callback that shows a download's progress."""
    from tqdm import tqdm

    with tqdm(desc="Downloading", unit="B", unit_scale=True, leave=False, delay=0.5, disable=None) as bar:

        def progress(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        yield progress
