"""A transcript as a text document with a paragraph for each line.

Typing, splitting, joining and undo are then Qt's own. Each paragraph's format holds its speaker and the
line that it came from, which Qt copies on a split and restores on an undo.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from PySide6.QtGui import QTextBlock, QTextBlockFormat, QTextCursor, QTextDocument, QTextFormat
from PySide6.QtWidgets import QPlainTextDocumentLayout

from act_core.formats.time_index import TimeIndex
from act_core.library.word_times import Token, edited_lines, tokens_of
from act_core.text import one_line
from act_core.timeline import Speech, SpokenWord

_ORIGIN = QTextFormat.Property.UserProperty.value
_SPEAKER = _ORIGIN + 1


class TranscriptDocument(QTextDocument):
    def __init__(self, speech: Sequence[Speech], words: Sequence[SpokenWord]) -> None:
        """`speech` must have a line."""
        super().__init__()
        self.setDocumentLayout(QPlainTextDocumentLayout(self))
        self._loaded = speech
        self._spoken = TimeIndex(words)
        self._lines: list[Speech] = []
        self.setPlainText("\n".join(line.text for line in speech))
        for origin, (block, line) in enumerate(zip(self._blocks(), speech, strict=True)):
            _set(block, {_ORIGIN: origin, _SPEAKER: line.speaker or ""})
        self.clearUndoRedoStacks()
        self.blockCountChanged.connect(self.lines)

    def lines(self) -> list[Speech]:
        """A line for each paragraph, even an empty one."""
        blocks = list(self._blocks())
        texts = [one_line(block.text()) for block in blocks]
        origins = [block.blockFormat().intProperty(_ORIGIN) for block in blocks]
        timed = edited_lines(texts, origins, self._loaded, self._spoken)
        self._lines = [
            replace(line, speaker=speaker_of(block)) for line, block in zip(timed, blocks, strict=True)
        ]
        return self._lines

    @property
    def timed_lines(self) -> list[Speech]:
        """As `lines` last found them. Their times hold until a line is split or joined."""
        return self._lines if len(self._lines) == self.blockCount() else self.lines()

    def speakers(self) -> list[str]:
        return list(dict.fromkeys(filter(None, map(speaker_of, self._blocks()))))

    def tokens(self, block: QTextBlock) -> list[Token]:
        return tokens_of(replace(self.timed_lines[block.blockNumber()], text=block.text()), self._spoken)

    def assign(self, blocks: Iterable[QTextBlock], speaker: str) -> None:
        """As one step to undo."""
        cursor = QTextCursor(self)
        cursor.beginEditBlock()
        for block in blocks:
            _set(block, {_SPEAKER: speaker})
        cursor.endEditBlock()

    def rename(self, speaker: str, name: str) -> None:
        """Another speaker's name merges the two."""
        self.assign([block for block in self._blocks() if speaker_of(block) == speaker], name)

    def _blocks(self) -> Iterator[QTextBlock]:
        return blocks_from(self.begin())


def blocks_from(block: QTextBlock) -> Iterator[QTextBlock]:
    while block.isValid():
        yield block
        block = block.next()


def speaker_of(block: QTextBlock) -> str | None:
    return block.blockFormat().stringProperty(_SPEAKER) or None


def selection_of(block: QTextBlock, token: Token) -> QTextCursor:
    cursor = QTextCursor(block)
    first = block.position() + _qt_length(block.text()[: token.first])
    cursor.setPosition(first)
    cursor.setPosition(first + _qt_length(token.text), QTextCursor.MoveMode.KeepAnchor)
    return cursor


def _qt_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def _set(block: QTextBlock, properties: dict[int, object]) -> None:
    changes = QTextBlockFormat()
    for key, value in properties.items():
        changes.setProperty(key, value)
    QTextCursor(block).mergeBlockFormat(changes)
