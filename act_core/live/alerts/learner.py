"""Give the scorer what it has to learn about this home, while it goes on listening."""

from collections.abc import Callable
from threading import Thread

from act_core.live.alerts.fitting import fit_taught_head
from act_core.live.alerts.scorer import AlertScorer
from act_core.live.alerts.settings import AlertSettings
from act_core.live.alerts.taught import MIN_TAKES, taught_sounds
from act_core.live.events import Line
from act_core.runtime.threads import on_one_core


class HomeLearner:
    """It works on a thread of its own, since each sound takes about a second."""

    def __init__(
        self, scorer: AlertScorer, settings: Callable[[], AlertSettings], report: Callable[[Line], None]
    ) -> None:
        self._scorer = scorer
        self._settings = settings
        self._report = report
        self._thread: Thread | None = None
        self._is_stopped = False

    def reload(self) -> None:
        self._thread = Thread(target=self._learn, args=[self._thread], name="act-fitting", daemon=True)
        self._thread.start()

    def wait(self) -> None:
        if self._thread:
            self._thread.join()

    def stop(self) -> None:
        """Leave what remains. `wait` then returns once the sound in hand is done."""
        self._is_stopped = True

    @on_one_core()
    def _learn(self, previous_thread: Thread | None) -> None:
        """At normal priority: at a lower one, a busy computer would miss these sounds for minutes."""
        if previous_thread:
            previous_thread.join()
        heads = {}
        sounds, problems = taught_sounds()
        turned_on = self._settings().sensitivities
        for sound in sorted(sounds, key=lambda sound: sound.key not in turned_on):
            if self._is_stopped:  # the next listener waits for this one, and no alert works meanwhile
                return
            takes = sound.takes()
            if len(takes) >= MIN_TAKES:
                heads[sound.key] = fit_taught_head(takes, self._scorer)
                self._scorer.taught_heads = {**self._scorer.taught_heads, **heads}
            else:
                problems.append(f"{sound.folder}: recordings of {sound.name} are damaged; teach it again")
        self._scorer.taught_heads = heads
        for problem in problems:
            self._report(Line("notice", f"A taught sound will not raise alerts: {problem}"))
