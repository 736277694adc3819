import queue
import threading
import time
from types import SimpleNamespace

import pytest
from fake_alerts import use_fake_alerts
from fake_tagger import KNOCK_HZ, SIREN_HZ, fake_captioner, tone
from recordings import RATE_HZ

from act_core.live import listener
from act_core.live.alerts import learner
from act_core.live.alerts.keys import AlertKey
from act_core.live.alerts.settings import AlertSettings
from act_core.live.alerts.taught import MIN_TAKES, teach
from act_core.live.events import InputLost, InputRestored, Line, ProblemKind, Status
from act_core.live.inputs import device_input
from act_core.options import Options

SIREN = AlertKey.builtin("siren")
KNOCK = AlertKey.builtin("knock")
MAX_EVENTS = 400


class RunningListener:
    def __init__(self, options):
        self._events = queue.Queue()
        self._stop = threading.Event()
        alerts = AlertSettings({SIREN: "normal", KNOCK: "normal"})
        run = listener.Listener(fake_captioner(), options, alerts, self._events.put).run
        self._thread = threading.Thread(target=run, args=(device_input(None), self._stop))
        self._thread.start()

    def next(self, event_type, matches=lambda _: True):
        """Wait for the next such event."""
        for _ in range(MAX_EVENTS):
            event = self._events.get(timeout=60)
            if isinstance(event, event_type) and matches(event):
                return event
        pytest.fail(f"no such {event_type} was reported")

    def next_alert(self):
        return self.next(Line, lambda line: line.kind == "alert").alert

    def next_problem(self, kind):
        return self.next(Status, lambda status: status.problem and status.problem.kind is kind).problem

    def next_ring(self):
        return self.next(Status, lambda status: status.ring).ring

    def stop(self):
        self._stop.set()
        self._thread.join()


@pytest.fixture
def listen(sound_card, monkeypatch):
    use_fake_alerts(monkeypatch)
    monkeypatch.setattr(listener, "RETRY_S", 0.1)
    started = []

    def start(options=None):
        started.append(RunningListener(options or Options()))
        return started[-1]

    yield start
    for running in started:
        running.stop()


@pytest.mark.slow
def test_listening_resumes_when_an_unplugged_microphone_comes_back(listen, sound_card, home):
    sound_card.room = tone(SIREN_HZ, 1, RATE_HZ)
    running = listen()
    assert running.next_alert() == SIREN
    sound_card.plugged_in = False
    assert running.next(InputLost).problem.kind is ProblemKind.INPUT_STALLED
    assert "No microphone" in running.next_problem(ProblemKind.INPUT_FAILED).message
    sound_card.room = tone(KNOCK_HZ, 1, RATE_HZ)
    sound_card.plugged_in = True
    assert running.next(InputLost | InputRestored) == InputRestored()
    assert running.next_alert() == KNOCK
    assert list(home.iterdir()) == [], "nothing is stored unless the user asks"


def test_a_microphone_that_gives_only_zeros_is_reported(listen):
    assert "permission" in listen().next_problem(ProblemKind.INPUT_MUTED).message


def test_after_a_sleep_the_device_is_opened_again(listen, monkeypatch):
    running = listen()
    ring_before = running.next_ring()
    later_clock = SimpleNamespace(time=lambda: time.time() + 8 * 3_600, monotonic=time.monotonic)
    monkeypatch.setattr(listener, "time", later_clock)
    assert running.next(InputLost).problem.kind is ProblemKind.COMPUTER_SLEPT
    assert running.next_ring() is not ring_before


@pytest.mark.slow
def test_alerts_go_on_when_speech_cannot_start(listen, sound_card):
    sound_card.room = tone(KNOCK_HZ, 1, RATE_HZ)
    running = listen(Options(speech=True, speech_model="whisper-tiny"))
    assert "whisper-tiny" in running.next_problem(ProblemKind.SPEECH_IMPAIRED).message
    sound_card.room = tone(SIREN_HZ, 1, RATE_HZ)
    assert running.next(Line, lambda line: line.alert == SIREN).text == "Siren"


def test_stopping_does_not_wait_for_every_taught_sound_to_be_fitted(sound_card, monkeypatch, home):
    use_fake_alerts(monkeypatch)
    names = ("Gate", "Kettle", "Oven")
    for name in names:
        teach(name, [tone(KNOCK_HZ, 1, 16_000)] * MIN_TAKES)
    stop = threading.Event()
    stop.set()
    stopped = listener.Listener(fake_captioner(), Options(), AlertSettings({}), lambda _: None)
    fitted = []

    def fit_until_the_listener_ends(takes, scorer):
        while not stopped._learner._is_stopped:
            time.sleep(0.01)
        fitted.append(takes)

    monkeypatch.setattr(learner, "fit_taught_head", fit_until_the_listener_ends)
    stopped.run(device_input(None), stop)
    assert len(fitted) <= 1
