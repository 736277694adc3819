from types import SimpleNamespace

from act_core.live import speech_thread
from act_core.live.speech_thread import SpeechThread
from act_core.options import Options


def test_live_says_for_a_while_that_whisper_could_not_use_the_gpu(monkeypatch):
    monkeypatch.setattr(
        speech_thread, "load_transcriber", lambda *given: given[-1].append("It runs on the CPU")
    )
    clock = SimpleNamespace(monotonic=lambda: 1)
    monkeypatch.setattr(speech_thread, "time", clock)
    speech = SpeechThread(Options(speech=True), "cuda", None)
    speech.finish()
    assert speech.problem == "It runs on the CPU."
    clock.monotonic = lambda: 1 + speech_thread.WARNING_S
    assert speech.problem is None
