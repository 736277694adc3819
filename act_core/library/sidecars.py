"""Find the files that belong to a recording by their names, such as its subtitles and a DAW's peak files."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from act_core.audio.files.discovery import AUDIO_EXTENSIONS

# For names such as take.srt. A file named take.wav.ANYTHING always belongs to take.wav.
_SIDECAR_EXTENSIONS = frozenset(
    """
    ass lrc sbv scc srt ssa sub ttml vtt
    csv cue doc docx eaf json jsonl lab log md nfo odt pdf rtf rttm textgrid trs tsv txt xml xmp yaml yml
    jpeg jpg png
    asd gpk mrk ovw peak pk pkf reapeaks sfk sfl wfm
    ffp md5 sfv sha1 sha256 sha512
    """.split()  # noqa: SIM905
)


class Sidecar(NamedTuple):
    path: Path
    ending: str  # what follows the recording's stem in its name, such as ".en.srt" or ".wav.asd"
    is_shared: bool  # with another recording, as film.srt is by film.mp4 and film.wav


class FolderListing:
    """The names in a folder, as they will be once the changes planned so far are made."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        names = sorted(path.name for path in folder.glob("*"))
        self._taken = {name.casefold() for name in names}
        self._recordings: dict[str, set[str]] = defaultdict(set)  # by stem
        self._others: dict[str, list[str]] = defaultdict(list)  # by each start of the name that ends at a dot
        for name in names:
            if _extension(name) in AUDIO_EXTENSIONS:
                self._recordings[Path(name).stem.casefold()].add(name)
            else:
                for start in _starts(name):
                    self._others[start.casefold()].append(name)
        self._recording_stems = set(self._recordings)
        self._sidecar_stems = set(self._others)

    def has_room_for(self, stem: str, suffix: str, sidecars: list[Sidecar]) -> bool:
        """Whether a recording can have this name, without sidecars seeming to belong to another recording.

        Names that differ only by case count as one, as they do on macOS and Windows.
        """
        key = stem.casefold()
        if key + suffix.casefold() in self._taken or key in self._sidecar_stems:
            return False
        return not (sidecars and key in self._recording_stems)

    def take(self, stem: str, suffix: str, sidecars: list[Sidecar]) -> None:
        key = stem.casefold()
        self._taken.add(key + suffix.casefold())
        self._recording_stems.add(key)
        if sidecars:
            self._sidecar_stems.add(key)

    def remove_recording(self, recording: Path) -> None:
        """It keeps its claim to its sidecars, but no longer shares any."""
        self._recordings[recording.stem.casefold()].discard(recording.name)

    def sidecars_of(self, recording: Path) -> list[Sidecar]:
        stem = recording.stem.casefold()
        namesakes = self._recordings.get(stem, set()) - {recording.name}
        found = []
        for name in self._others.get(stem, []):
            path = self._folder / name
            starts = _starts(name)
            # take.2.srt belongs to take.2.wav, if there is one, and not to take.wav.
            own_start = next(start for start in starts if start.casefold() == stem)
            longer = [start.casefold() for start in starts if len(start) > len(own_start)]
            if path == recording or not path.is_file() or any(start in self._recordings for start in longer):
                continue
            ending = name.removeprefix(own_start)
            if recording.name.casefold() in longer:
                found.append(Sidecar(path, ending, is_shared=False))
            elif (
                _extension(name) in _SIDECAR_EXTENSIONS
                and ending.split(".")[1].lower() not in AUDIO_EXTENSIONS
            ):
                found.append(Sidecar(path, ending, is_shared=bool(namesakes)))
        return found


def _extension(name: str) -> str:
    return Path(name).suffix[1:].lower()


def _starts(name: str) -> list[str]:
    """For "take.en.srt", "take" and "take.en"."""
    return [name[:index] for index, character in enumerate(name) if character == "." and index]
