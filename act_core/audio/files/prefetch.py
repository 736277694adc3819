"""Decode files in a child process while the model is busy with those before them."""

from collections import deque
from collections.abc import Callable, Collection, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace

from act_core.audio.decoding import DecodedBlock, decode
from act_core.audio.files.isolation import Emit, heartbeat, isolated
from act_core.audio.stream import Stream
from act_core.errors import AudioError

SHORT_S = 40  # a file up to this long is decoded ahead of its turn; a longer one is streamed
MESSAGE_S = 80  # of a long file. The child works two ahead, so the next batch of windows is ready in time.
GROUPS_AHEAD = 3
HEARTBEAT_S = 3


@dataclass(frozen=True)
class PrefetchedFile:
    """A short file with its blocks, a long file yet to be decoded, or a file that failed."""

    path: str
    rates_hz: Collection[int]
    track: int | None
    short_blocks: list[DecodedBlock] | None = None
    error: AudioError | None = None

    @property
    def is_long(self) -> bool:
        return not self.short_blocks and self.error is None

    @property
    def decoded_s(self) -> float:
        return self.short_blocks[-1].measurements.duration_s if self.short_blocks else 0

    def __iter__(self) -> Generator[DecodedBlock]:
        """Its blocks. For a file that failed, this raises its error."""
        if self.error:
            raise self.error
        if self.short_blocks:
            yield from self.short_blocks
            return
        with closing(self._messages(only_if_short=False)) as messages:
            for blocks in messages:
                yield from blocks

    def prefetched(self) -> "PrefetchedFile":
        try:
            with closing(self._messages(only_if_short=True)) as messages:
                return replace(self, short_blocks=next(messages))
        except AudioError as error:
            return replace(self, error=error)

    def _messages(self, *, only_if_short: bool) -> Generator[list[DecodedBlock], None, None]:
        with closing(isolated(_send, self.path, self.rates_hz, self.track, only_if_short)) as items:
            yield from (item for item in items if item is not None)  # None is a heartbeat


def prefetch_groups(
    paths: Iterable[str], rates_hz: Collection[int], track: int | None, max_group_size: int
) -> Generator[list[PrefetchedFile], None, None]:
    """The files in order, in groups. A long file is a group by itself.

    The first group has one file, so that its result comes at once, and then the size doubles.
    """
    remaining = iter(paths)
    ahead = deque[Future[PrefetchedFile]]()
    group_size = 1
    reader = ThreadPoolExecutor(1, "prefetch")
    try:
        while True:
            while len(ahead) < GROUPS_AHEAD * group_size and (path := next(remaining, None)) is not None:
                ahead.append(reader.submit(PrefetchedFile(path, rates_hz, track).prefetched))
            if not ahead:
                return
            group = [ahead.popleft().result()]
            while ahead and len(group) < group_size and not (group[0].is_long or ahead[0].result().is_long):
                group.append(ahead.popleft().result())
            yield group
            group_size = min(max_group_size, 2 * group_size)
    finally:
        reader.shutdown(wait=False, cancel_futures=True)


def _send(emit: Emit, path: str, rates_hz: Collection[int], track: int | None, only_if_short: bool) -> None:
    """Runs in the child process. It emits lists of blocks, or one empty list for a file that is not short."""
    from act_core.audio.files.opening import open_file  # so that the parent need not load FFmpeg

    beat = heartbeat(emit, HEARTBEAT_S)
    with open_file(path, track, checkpoint=beat) as stream:
        if only_if_short:
            last_message = _decode_if_short(stream, rates_hz, beat)
        else:
            last_message = _emit_all_but_last(emit, decode(stream, rates_hz))
    emit(last_message)  # only now, since closing the file raises any read error


def _decode_if_short(
    stream: Stream, rates_hz: Collection[int], beat: Callable[[], None]
) -> list[DecodedBlock]:
    if stream.duration_s is None or stream.duration_s > SHORT_S:
        return []
    blocks = []
    for block in decode(stream, rates_hz):
        beat()
        if block.measurements.duration_s > 2 * SHORT_S:  # its header understated its length
            return []
        blocks.append(block)
    return blocks


def _emit_all_but_last(emit: Emit, blocks: Iterable[DecodedBlock]) -> list[DecodedBlock]:
    beat = heartbeat(emit, HEARTBEAT_S)
    message: list[DecodedBlock] = []
    for block in blocks:
        beat()
        if message and block.measurements.duration_s - message[0].measurements.duration_s > MESSAGE_S:
            emit(message)
            beat = heartbeat(emit, HEARTBEAT_S)  # one that fell due while waiting would take a message's turn
            message = []
        message.append(block)
    return message
