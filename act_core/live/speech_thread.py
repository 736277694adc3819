"""Whisper's own thread, which gives way to everything else and cannot take the alerts down with it."""

import locale
import logging
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Thread
from typing import TYPE_CHECKING

from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.errors import CaptionerError
from act_core.live.alerts.words import WordAlerts
from act_core.model_store.whispers import find_whisper
from act_core.options import LANGUAGES, Options
from act_core.runtime.threads import core_count, lower_priority

if TYPE_CHECKING:
    from act_core.live.transcriber import LiveTranscriber
    from act_core.speech.transcription import Transcriber

POLL_S = 0.08
SLOW_S = 3
MOST_THREADS = 4

log = logging.getLogger(__name__)


def load_transcriber(options: Options, device: str) -> "Transcriber":
    from act_core.speech.transcription import Transcriber
    from act_core.speech.whisper import Whisper

    threads = min(MOST_THREADS, max(1, core_count() - 1))  # one core is left to the alerts
    whisper = Whisper(find_whisper(options.speech_model, fetch=False), device, threads=threads)
    transcriber = Transcriber(whisper, options, hurried=True)
    transcriber.language = _usual_language()
    return transcriber


def _usual_language() -> str:
    """To lean towards until one has been heard, or a word on its own comes out in any script."""
    with suppress(ValueError):
        if (code := (locale.getlocale()[0] or "").partition("_")[0]) in LANGUAGES:
            return code
    return "en"


class SpeechThread:
    def __init__(self, options: Options, device: str, alerts: WordAlerts) -> None:
        self._options, self._device, self._alerts = options, device, alerts
        self._rings = SimpleQueue[RingBuffer | None]()
        self._scribe: LiveTranscriber | None = None
        self._ring: RingBuffer | None = None
        self._failure: str | None = None
        self._thread = Thread(target=self._run, name="act-speech", daemon=True)
        self.ready = False
        self._thread.start()

    @property
    def works(self) -> bool:
        return self._failure is None

    @property
    def problem(self) -> str | None:
        if not self.ready:
            return "Spoken words are not ready yet. Sounds and alerts are."
        slow = self._scribe and self._scribe.behind_s > SLOW_S
        return self._failure or (
            "Spoken words are coming late. A smaller speech model would keep up." if slow else None
        )

    def follow(self, ring: RingBuffer) -> None:
        self._rings.put(ring)

    def notice(self, ring: RingBuffer, end_s: float) -> None:
        if self._scribe and self._ring is ring:
            self._scribe.notice(end_s)

    def finish(self) -> None:
        """Once the last words are written."""
        self._rings.put(None)
        self._thread.join()

    def _run(self) -> None:
        lower_priority()
        try:
            self._transcribe(load_transcriber(self._options, self._device))
        except CaptionerError as error:
            self._failure = f"Spoken words are off: {error}."
        except Exception as error:
            log.error("unexpected error", exc_info=error)
            self._failure = f"Spoken words have stopped after an unexpected error ({error})."
        self.ready = True

    def _transcribe(self, transcriber: "Transcriber") -> None:
        from act_core.live.transcriber import LiveTranscriber

        self.ready = True
        while True:
            try:
                ring = self._rings.get(timeout=0 if self._scribe and self._scribe.step() else POLL_S)
            except Empty:
                continue
            while self._scribe and self._scribe.step(last=True):
                pass
            if ring is None:
                return
            self._scribe, self._ring = LiveTranscriber(transcriber, ring, self._alerts), ring
