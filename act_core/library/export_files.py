"""Write a file for each recording, under a name that the app chooses.

The user never named these files, so one is replaced only if the app wrote it for the same recording and
nobody has changed it since.
"""

import hashlib
import os
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple, Protocol

from act_core.output import save_text
from act_core.paths import home


class Receipt(NamedTuple):
    """What the app wrote at a path."""

    recording: str | None  # any key that identifies it; None if the app did not record that
    digest: bytes  # SHA-256 of the file


class ReceiptStore(Protocol):
    def get(self, path: Path) -> Receipt | None: ...

    def put(self, path: Path, receipt: Receipt) -> None: ...


class SaveOutcome(Enum):
    SAVED = auto()
    TAKEN = auto()  # by the export of another recording
    FOREIGN = auto()  # someone else wrote or changed the file


class ExportFiles:
    """Saves the files of one export."""

    def __init__(self, receipts: ReceiptStore, encoding: str) -> None:
        self._receipts = receipts
        self._encoding = encoding
        self._saved: set[str] = set()  # without case, because many drives ignore it

    def save(self, text: str, path: Path, recording: str, *, make_folder: bool = False) -> SaveOutcome:
        """Write a recording's text to `path`, unless that would replace what belongs to another."""
        if str(path).casefold() in self._saved:
            return SaveOutcome.TAKEN
        digest = hashlib.sha256(text.encode(self._encoding, "backslashreplace")).digest()
        if os.path.lexists(path):
            receipt = self._receipts.get(path)
            if receipt and receipt.recording != recording:
                return SaveOutcome.TAKEN
            if _digest_of(path) not in {digest, receipt.digest if receipt else digest}:
                return SaveOutcome.FOREIGN
        save_text([text], path, encoding=self._encoding, make_folder=make_folder)
        self._receipts.put(path, Receipt(recording, digest))
        self._saved.add(str(path).casefold())
        return SaveOutcome.SAVED


class HomeReceipts:
    """Keeps receipts in the home folder, for exports that use no library."""

    def get(self, path: Path) -> Receipt | None:
        try:
            digest, recording = self._file_for(path).read_bytes().split(b" ", 1)
            return Receipt(os.fsdecode(recording), bytes.fromhex(digest.decode()))
        except (OSError, ValueError):
            return None

    def put(self, path: Path, receipt: Receipt) -> None:
        file = self._file_for(path)
        with suppress(OSError):  # without its receipt, an export is only treated as someone else's
            file.parent.mkdir(exist_ok=True)
            file.write_bytes(os.fsencode(f"{receipt.digest.hex()} {receipt.recording}"))

    def _file_for(self, path: Path) -> Path:
        return home() / "receipts" / hashlib.sha256(os.fsencode(os.path.realpath(path))).hexdigest()


def _digest_of(path: Path) -> bytes | None:
    with suppress(OSError):
        if path.is_file():  # reading a pipe would never end
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").digest()
    return None
