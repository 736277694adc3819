"""Many files in order. Short ones share batches, and whatever goes wrong with a file costs only that file."""

import logging
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial

from act_core.audio.files.prefetch import Opened, in_groups
from act_core.captioning.listening import Recording
from act_core.errors import AudioError, CaptionerError, unexpected
from act_core.runtime.memory import release_freed_memory
from act_core.runtime.threads import in_lanes
from act_core.timeline import Failure, Result

TIDIED_EVERY = 32  # groups

Caption = Callable[[Sequence[Recording]], Iterable[Result]]
FileProgress = Callable[[str, float, float | None], None]  # a path, and its `Progress`

log = logging.getLogger(__name__)


def caption_files(
    paths: Iterable[str], caption: Caption, progress: FileProgress, *, rate_hz: int, most: int, lanes: int
) -> Generator[Result, None, None]:
    """Groups of up to `most` short files each get one of `lanes` cores. A file on its own gets them all."""

    def jobs(groups: Iterable[list[Opened]]) -> Iterator[tuple[Callable[[], list[Result]], bool]]:
        for number, group in enumerate(groups, start=1):
            if number % TIDIED_EVERY == 0:
                release_freed_memory()
            if len(group) == 1:
                yield partial(_alone, group[0], caption, progress), False
            else:
                for path, _ in group:  # now, since `progress` is for the caller's thread
                    progress(path, 0, None)
                yield partial(_together, group, caption), True

    with closing(in_groups(paths, rate_hz, most)) as groups, closing(in_lanes(jobs(groups), lanes)) as done:
        for results in done:
            yield from results


def _together(group: list[Opened], caption: Caption) -> list[Result]:
    readable = [Recording(stream, path) for path, stream in group if not isinstance(stream, AudioError)]
    try:
        results = iter(list(caption(readable)))
    except Exception:  # to find the one at fault
        return [result for opened in group for result in _alone(opened, caption, lambda *_: None)]
    return [Failure(path, str(one)) if isinstance(one, AudioError) else next(results) for path, one in group]


def _alone(opened: Opened, caption: Caption, progress: FileProgress) -> list[Result]:
    (path, stream), cancellation = opened, None
    if isinstance(stream, AudioError):
        return [Failure(path, str(stream))]

    def report(heard_s: float, total_s: float | None) -> None:
        nonlocal cancellation
        try:
            progress(path, heard_s, total_s)
        except Exception as error:
            cancellation = error
            raise

    try:
        return list(caption([Recording(stream, path, report)]))
    except Exception as error:
        if error is cancellation:
            raise
        if isinstance(error, AudioError):
            return [Failure(path, str(error))]
        if isinstance(error, CaptionerError):  # such as a damaged Whisper, which no other file would escape
            raise
        log.error("unexpected error", exc_info=error)
        return [Failure(path, f"{path}: {unexpected(error)}")]
