"""Runs live transcription on a thread of low priority, so that it can neither delay nor stop the alerts."""

import logging
import time
from queue import SimpleQueue
from threading import Thread
from typing import TYPE_CHECKING

from act_core.audio.devices.ring_buffer import RingBuffer
from act_core.errors import CaptionerError
from act_core.live.alerts.words import WordAlerts
from act_core.model_store.whispers import find_whisper
from act_core.options import LANGUAGES, Options
from act_core.runtime.language import system_language
from act_core.runtime.threads import core_count, lower_priority, set_torch_threads

if TYPE_CHECKING:
    from act_core.live.transcriber import LiveTranscriber
    from act_core.speech.transcription import Transcriber

POLL_S = 0.08
SLOW_S = 3
WARNING_S = 15  # how long one is shown
MOST_THREADS = 4

log = logging.getLogger(__name__)


def load_transcriber(options: Options, device: str, warnings: list[str] | None = None) -> "Transcriber":
    from act_core.speech.transcription import Transcriber
    from act_core.speech.whisper import Whisper

    threads = min(MOST_THREADS, max(1, core_count() - 1))  # one core is left to the alerts
    folder = find_whisper(options.speech_model, fetch=False)
    whisper = Whisper(folder, device, threads=threads, live=True, warnings=warnings)
    return Transcriber(whisper, options, _usual_language())


def _usual_language() -> str:
    """The computer's language. Without one to expect, a word on its own may come out in any script."""
    code = system_language()
    return code if code in LANGUAGES else "en"


class SpeechThread:
    def __init__(self, options: Options, device: str, alerts: WordAlerts) -> None:
        self._options = options
        self._device = device
        self._alerts = alerts
        self._rings = SimpleQueue[RingBuffer | None]()  # each input in turn, and None to finish
        self._current: LiveTranscriber | None = None
        self._failure: str | None = None
        self._warnings: list[str] = []  # Whisper's, when it leaves the GPU
        self._warned_at: float | None = None
        self.ready = False  # the model has loaded, or has failed to
        self._thread = Thread(target=self._run, name="act-speech", daemon=True)
        self._thread.start()

    @property
    def works(self) -> bool:
        return self._failure is None

    @property
    def problem(self) -> str | None:
        """A message for the user."""
        if not self.ready:
            return "The speech model is loading. Captions and alerts already work."
        if self._failure:
            return self._failure
        if self._warnings:
            self._warned_at = self._warned_at or time.monotonic()
            if time.monotonic() - self._warned_at < WARNING_S:
                return f"{self._warnings[0]}."
        if self._current and self._current.behind_s > SLOW_S:
            return "Spoken words are coming late. A smaller speech model would keep up."
        return None

    def follow(self, ring: RingBuffer) -> None:
        """Finish the current input's words, and go on to this one."""
        self._rings.put(ring)

    def finish(self) -> None:
        """Wait until the last words are written."""
        self._rings.put(None)
        self._thread.join()

    def _run(self) -> None:
        lower_priority()
        set_torch_threads(1)  # for the speaker encoder
        try:
            self._transcribe(load_transcriber(self._options, self._device, self._warnings))
        except CaptionerError as error:
            self._failure = f"Spoken words are off: {error}."
        except Exception as error:
            log.error("unexpected error", exc_info=error)
            self._failure = f"Spoken words have stopped after an unexpected error ({error})."
        self.ready = True

    def _transcribe(self, transcriber: "Transcriber") -> None:
        from act_core.live.transcriber import LiveTranscriber
        from act_core.speech.speakers import SpeakerTracker

        speakers = SpeakerTracker(self._options.speaker_count) if self._options.speakers else None
        self.ready = True
        ring = self._rings.get()
        while ring is not None:
            self._current = LiveTranscriber(transcriber, ring, self._alerts, speakers)
            while self._rings.empty():
                if not self._current.step():
                    time.sleep(POLL_S)
            self._current.step(last=True)
            ring = self._rings.get()
