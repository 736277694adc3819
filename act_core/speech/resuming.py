"""Keep each passage's words in a checkpoint, and take them from it when a job resumes."""

import json
from functools import partial

from act_core.options import Options
from act_core.runtime.checkpoint import Checkpoint, key_of
from act_core.speech.passages import Passage
from act_core.speech.transcription import Transcriber
from act_core.speech.whisper import Whisper, Word


class ResumingTranscriber(Transcriber):
    def __init__(self, whisper: Whisper, options: Options, checkpoint: Checkpoint, model: object) -> None:
        """`model` tells this Whisper, at this precision, from any other."""
        super().__init__(whisper, options)
        self._checkpoint = checkpoint
        self._key = key_of((model, options.language, options.translate, options.terms), [])

    def _hear(self, passage: Passage) -> list[Word]:
        # A passage is heard in the light of those before it, so each key includes the last.
        self._key = key_of((self._key, passage.start_s, passage.voice), [passage.wave])
        return self._checkpoint.recall_or_compute(self._key, partial(super()._hear, passage), _dump, _load)


def _dump(words: list[Word]) -> bytes:
    return json.dumps(words).encode()


def _load(data: bytes) -> list[Word]:
    return [Word(*fields) for fields in json.loads(data)]
