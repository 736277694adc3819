"""Where passages wait for the decoder, which takes sixteen almost as quickly as one."""

from act_core.captioning.engine import Engine
from act_core.captioning.evidence import Passage
from act_core.options import Options
from act_core.timeline import Alternative


class Desk:
    def __init__(self, engine: Engine, options: Options) -> None:
        self._engine, self._options = engine, options
        self._waiting: list[tuple[Passage, list[Alternative]]] = []

    def leave(self, passage: Passage) -> list[Alternative]:
        """A list that holds its captions, best first, once the desk has been cleared."""
        self._waiting.append((passage, captions := list[Alternative]()))
        if len(self._waiting) >= self._engine.batch_size:
            self.clear()
        return captions

    def clear(self) -> None:
        waiting, self._waiting = self._waiting, []
        found = self._engine.describe([passage for passage, _ in waiting], self._options)
        for (_, captions), own in zip(waiting, found, strict=True):
            captions += own
