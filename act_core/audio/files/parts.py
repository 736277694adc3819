"""Find the streams in a file, since a decoder reads only the first, and trusts the length that it states."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from act_core.audio.files import containers
from act_core.audio.files.chunks import ChunkParser, chunk_format_at
from act_core.audio.files.clock_resets import split_at_clock_resets
from act_core.audio.files.discovery import SIGNATURE_BYTES, is_mpeg_recording
from act_core.audio.files.raw_file import FileVersion, Part, RawFile
from act_core.audio.files.tag_blocks import skip_padding, skip_tags, without_trailing_tags
from act_core.audio.stream import CUT_OFF

MAX_PARTS = 10_000
# Finding the parts can take a pass over the file, and the window opens it again for each zoom or playback.
MIN_CACHED_BYTES = 4 << 20
MAX_CACHED_FILES = 64

_cache: dict[FileVersion, list[Part]] = {}


def find_parts(file: RawFile) -> list[Part]:
    parts = _cache.get(file.version) or _find_parts(file)
    if file.size >= MIN_CACHED_BYTES:
        if len(_cache) >= MAX_CACHED_FILES:
            _cache.clear()
        _cache[file.version] = parts
    return parts


def _find_parts(file: RawFile) -> list[Part]:
    if parts := _streams_in_a_row(file):
        return parts
    if is_mpeg_recording(file.read_at(0, SIGNATURE_BYTES)):
        return split_at_clock_resets(file)
    start = skip_tags(file, 0)
    if start >= file.size:  # it is no tag, or its size is wrong
        start = 0
    is_mpeg_audio = containers.MPEG_AUDIO_SYNC.match(file.read_at(skip_padding(file, start), 2))
    if is_mpeg_audio or (start and file.extension == ".mp3"):  # there may be junk before its first frame
        return [containers.mpeg_audio_part(file)]
    return [Part([without_trailing_tags(file, range(start, file.size))])]


def _streams_in_a_row(file: RawFile) -> list[Part]:
    """Empty if the file does not begin with a container that is known here."""
    parts: list[Part] = []
    while find_part := _next_stream(file, parts[-1].end if parts else 0):
        if len(parts) == MAX_PARTS:
            raise ValueError(
                f"it has over {MAX_PARTS:,} streams in a row, which is the most that can be read"
            )
        file.checkpoint()
        try:
            parts.append(find_part())
        except ValueError:
            if not parts:
                raise
            parts[-1] = replace(parts[-1], warning=CUT_OFF)
            break
    return parts


def _next_stream(file: RawFile, position: int) -> Callable[[], Part] | None:
    """If a stream follows, after any tags and padding, the function that finds its bytes."""
    position = skip_tags(file, position)
    if file.read_at(position + 4, 4) == b"ftyp":  # first, since the zeros before it are not padding
        return partial(containers.mp4_part, file, position)
    position = skip_padding(file, skip_tags(file, skip_padding(file, position)))
    start = file.read_at(position, 12)
    if kind := chunk_format_at(file, position):
        return ChunkParser(file, position, kind).find_part
    if containers.FLAC_START.match(start):
        return partial(containers.flac_part, file, position)
    if start.startswith(b"OggS"):
        return partial(containers.ogg_part, file, position)
    if start.startswith(containers.MATROSKA_START):
        return partial(containers.matroska_part, file, position)
    if start.startswith(containers.ASF_START):
        return partial(containers.asf_part, file, position)
    if start.startswith(b"RIFF") and start.endswith(b"AVI "):
        return partial(containers.avi_part, file, position)
    if start.startswith(b".snd"):
        return partial(containers.au_part, file, position)
    return None
