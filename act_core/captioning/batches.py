"""Many files in order. Short ones share batches, and whatever goes wrong with a file costs only that file."""

import logging
import math
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import TypeVar

from act_core.audio.files.prefetch import PrefetchedFile
from act_core.captioning.analysis import Progress, Recording
from act_core.errors import AudioError, CaptionerError, unexpected
from act_core.runtime.checkpoint import Checkpoint
from act_core.runtime.memory import release_freed_memory
from act_core.runtime.workers import Work, run_in_order
from act_core.timeline import Failure, Speech

GROUPS_BETWEEN_TRIMS = 16
SHARE_S = 90  # of sound for a worker. With more, the others would wait long for the last one.

Made = TypeVar("Made")  # from a recording: its timeline, or its features
CaptionRecordings = Callable[[Sequence[Recording]], list[Made | Failure]]
FileProgress = Callable[[str, float, float | None], None]  # a path, and its `Progress`
KnownSpeech = Callable[[str], Sequence[Speech]]  # from a path to its earlier transcript
CheckpointOf = Callable[[str], Checkpoint | None]  # from a path

log = logging.getLogger(__name__)


def caption_groups(
    groups: Iterable[list[PrefetchedFile]],
    caption: CaptionRecordings[Made],
    progress: FileProgress,
    known_speech: KnownSpeech,
    *,
    workers: int,
    checkpoint_of: CheckpointOf = lambda _: None,
) -> Generator[Made | Failure, None, None]:
    """A group of short files runs on one worker's core, and a file on its own gets every core.

    `progress` and `known_speech` are called on the caller's thread.
    """

    def plan() -> Iterator[Work[list[Made | Failure]]]:
        for number, group in enumerate(groups, start=1):
            if number % GROUPS_BETWEEN_TRIMS == 0:
                release_freed_memory()
            recordings = [Recording(file.path, file, known_speech=known_speech(file.path)) for file in group]
            if len(group) == 1:
                file_progress = partial(progress, group[0].path)
                alone = replace(recordings[0], checkpoint=checkpoint_of(group[0].path))
                yield Work(partial(_caption_alone, alone, caption, file_progress), fits_one_core=False)
            else:
                for file in group:
                    progress(file.path, 0, None)
                shares = 1 + int(sum(file.decoded_s for file in group) / SHARE_S) if workers > 1 else 1
                size = math.ceil(len(group) / shares)
                for first in range(0, len(group), size):
                    share = recordings[first : first + size]
                    yield Work(partial(_caption_together, share, caption), fits_one_core=True)

    with closing(run_in_order(plan(), workers)) as results_by_group:
        for results in results_by_group:
            yield from results


def _caption_together(
    recordings: Sequence[Recording], caption: CaptionRecordings[Made]
) -> list[Made | Failure]:
    try:
        return caption(recordings)
    except Exception:  # each is tried alone, to find the one at fault
        return [result for one in recordings for result in _caption_alone(one, caption, lambda *_: None)]


def _caption_alone(
    recording: Recording, caption: CaptionRecordings[Made], progress: Progress
) -> list[Made | Failure]:
    path = recording.name
    cancellation: Exception | None = None

    def report(done_s: float, total_s: float | None) -> None:
        nonlocal cancellation
        try:
            progress(done_s, total_s)
        except Exception as error:
            cancellation = error
            raise

    try:
        return caption([replace(recording, progress=report)])
    except Exception as error:
        if error is cancellation:
            raise
        if isinstance(error, AudioError):
            return [Failure(path, str(error))]
        if isinstance(error, CaptionerError):  # such as a damaged Whisper, which every file would meet
            raise
        log.error("unexpected error", exc_info=error)
        return [Failure(path, f"{path}: {unexpected(error)}")]
