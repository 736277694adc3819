"""For each container but those in `chunks`: the bytes of the stream that begins at an offset in a file."""

import re
from itertools import takewhile

from act_core.audio.files.raw_file import Part, RawFile
from act_core.audio.files.tag_blocks import id3v2_size, skip_padding, skip_tags, without_trailing_tags
from act_core.audio.stream import CUT_OFF

MIN_SHARE_OF_STATED_SIZE = 0.98  # a tag that an MP3's encoder counted may have been removed since

FLAC_START = re.compile(rb"fLaC[\x00\x80]\x00\x00\x22")  # with the header of its STREAMINFO
MPEG_AUDIO_SYNC = re.compile(rb"\xff[\xe0-\xff]")  # MP3, MP2, and AAC in ADTS
MATROSKA_START = b"\x1a\x45\xdf\xa3"
ASF_START = bytes.fromhex("3026b2758e66cf11")

_XING_HEADER = re.compile(rb"(Xing|Info)\0\0\0[\x03\x07\x0b\x0f].{4}(?P<size>.{4})", re.DOTALL)
_OGG_FIRST_PAGE = b"OggS\x00\x02" + bytes(8)  # the flag for the beginning of a stream, at position 0
_OGG_HEADER_BYTES = 27
_MAX_OGG_PAGE_BYTES = 65_307
_ASF_FILE_PROPERTIES = re.compile(
    re.escape(bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")) + rb".{24}(?P<size>.{8}).{40}(?P<flags>.)",
    re.DOTALL,
)
_AU_HEADER_BYTES = 24


def flac_part(file: RawFile, start: int) -> Part:
    """libsndfile stops at the stated length, and at the first damaged frame."""
    offsets = file.find_all(b"fLaC", start + 1)
    end = next((offset for offset in offsets if FLAC_START.match(file.read_at(offset, 8))), file.size)
    if end < file.size:  # the next stream may have a tag in front
        tags = takewhile(lambda offset: offset < end, file.find_all(b"ID3", start))
        end = next((offset for offset in tags if skip_tags(file, offset) == end), end)
    return Part([without_trailing_tags(file, range(start, end))], needs_ffmpeg=True)


def mpeg_audio_part(file: RawFile) -> Part:
    """Joined files are one stream of frames, once the tags between them are left out."""
    ranges = []
    start = 0
    for offset in file.find_all(b"ID3", max(1, id3v2_size(file.read_at(0, 10)))):
        if offset >= start and _is_id3v2_between_frames(file, offset):
            ranges.append(without_trailing_tags(file, range(start, offset)))
            start = skip_tags(file, offset)
    ranges.append(without_trailing_tags(file, range(start, file.size)))
    return Part(ranges, needs_ffmpeg=True, warning=CUT_OFF if _is_shorter_than_stated(file) else None)


def _is_shorter_than_stated(file: RawFile) -> bool:
    """By an MP3's Xing header. Some encoders count the tags too, so the whole file is compared."""
    first_frame = file.read_at(skip_padding(file, skip_tags(file, 0)), 64)
    xing = _XING_HEADER.search(first_frame)
    return xing is not None and file.size < int.from_bytes(xing["size"]) * MIN_SHARE_OF_STATED_SIZE


def _is_id3v2_between_frames(file: RawFile, offset: int) -> bool:
    """Compressed audio can hold the letters ID3 by chance, but hardly a tag that ends where a frame does."""
    if not id3v2_size(file.read_at(offset, 10)):
        return False
    end = skip_padding(file, skip_tags(file, offset))
    return end == file.size or bool(MPEG_AUDIO_SYNC.match(file.read_at(end, 2)))


def ogg_part(file: RawFile, start: int) -> Part:
    """One link of a chain. It begins with a first page for each of the streams that run side by side."""
    position = start
    streams = 0
    while file.read_at(position, len(_OGG_FIRST_PAGE)) == _OGG_FIRST_PAGE:
        position += _ogg_page_size(file.read_at(position, _OGG_HEADER_BYTES + 255))
        streams += 1
    end = next(file.find_all(_OGG_FIRST_PAGE, max(position, start + 1)), file.size)
    tail_start = max(start, end - _MAX_OGG_PAGE_BYTES)
    tail = file.read_at(tail_start, end - tail_start)
    _, marker, last_page = tail.rpartition(b"OggS\x00")
    if marker and len(marker + last_page) < _ogg_page_size(marker + last_page):
        return Part([range(start, end)], needs_ffmpeg=True, warning=CUT_OFF)
    return Part([range(start, end)], needs_ffmpeg=streams != 1 or not marker)


def _ogg_page_size(page: bytes) -> int:
    segments = int.from_bytes(page[_OGG_HEADER_BYTES - 1 : _OGG_HEADER_BYTES])
    return _OGG_HEADER_BYTES + segments + sum(page[_OGG_HEADER_BYTES : _OGG_HEADER_BYTES + segments])


def mp4_part(file: RawFile, start: int) -> Part:
    """It ends at a second `ftyp` box, which only a file has at its top level."""
    position = start
    while len(header := file.read_at(position, 16)) == 16:
        file.checkpoint()
        if header[4:8] == b"ftyp" and position > start:
            return Part([range(start, position)], needs_ffmpeg=True)
        size = int.from_bytes(header[:4])
        if size == 1:
            size = int.from_bytes(header[8:])
        if size < 8:  # 0 means "to the end of the file"
            break
        position += size
        if header[4:8] == b"mdat" and position > file.size:
            return Part([range(start, file.size)], needs_ffmpeg=True, warning=CUT_OFF)
    return Part([range(start, file.size)], needs_ffmpeg=True)


def matroska_part(file: RawFile, start: int) -> Part:
    """An EBML header and then a segment, whose size a live recording leaves unknown."""
    header_end = _ebml_element_end(file, start)
    end = header_end and _ebml_element_end(file, header_end)
    return _part_of_stated_size(file, start, end)


def _ebml_element_end(file: RawFile, start: int) -> int | None:
    """For an element with an id of 4 bytes. The leading zeros of its size give that field's own length."""
    field = file.read_at(start + 4, 8)
    if len(field) < 8 or not field[0]:
        return None
    length = 9 - field[0].bit_length()
    unknown = (1 << 7 * length) - 1
    size = int.from_bytes(field[:length]) & unknown
    return None if size == unknown else start + 4 + length + size


def asf_part(file: RawFile, start: int) -> Part:
    """WMA and WMV state their size, unless they are flagged as broadcasts."""
    properties = _ASF_FILE_PROPERTIES.search(file.read_at(start, 1 << 16))
    if properties is None or properties["flags"][0] & 1:
        return _part_of_stated_size(file, start, None)
    return _part_of_stated_size(file, start, start + int.from_bytes(properties["size"], "little"))


def avi_part(file: RawFile, start: int) -> Part:
    """One RIFF chunk, and in a long file, more of the kind AVIX."""
    end = start
    while end == start or file.read_at(end + 8, 4) == b"AVIX":
        size = int.from_bytes(file.read_at(end + 4, 4), "little")
        if size == 0xFFFF_FFFF:
            return _part_of_stated_size(file, start, None)
        end += 8 + size
    return _part_of_stated_size(file, start, end)


def _part_of_stated_size(file: RawFile, start: int, end: int | None) -> Part:
    """The size may be stale, so the stream ends there only if another of its kind begins."""
    if end is not None and end > start and file.read_at(end, 4) == file.read_at(start, 4):
        return Part([range(start, end)], needs_ffmpeg=True)
    is_cut_off = end is not None and end > file.size
    return Part([range(start, file.size)], needs_ffmpeg=True, warning=CUT_OFF if is_cut_off else None)


def au_part(file: RawFile, start: int) -> Part:
    """Only another stream can follow the audio, so anything else there is audio too."""
    header = file.read_at(start, _AU_HEADER_BYTES)
    size = header[8:12]
    end = start + max(_AU_HEADER_BYTES, int.from_bytes(header[4:8]) + int.from_bytes(size))
    if file.read_at(end, 4) == b".snd":
        return Part([range(start, end)])
    unknown = b"\xff" * 4
    is_cut_off = size != unknown and end > file.size
    return Part([range(start, file.size)], {8: unknown}, warning=CUT_OFF if is_cut_off else None)
