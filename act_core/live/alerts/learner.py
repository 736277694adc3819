"""Give the scorer what it has to learn about this home, while it goes on listening."""

from collections.abc import Callable
from threading import Thread

from act_core.live.alerts.answers import answers_to
from act_core.live.alerts.exact_sounds import ExactSound
from act_core.live.alerts.fitting import fit_answer_head, fit_taught_head
from act_core.live.alerts.keys import BUILTIN_KEYS, Trigger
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
        self._reported: set[str] = set()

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
        self._learn_taught_sounds()
        self._learn_answers()
        for key in self._settings().sensitivities:
            if key.trigger is Trigger.CLASS and not self._scorer.knows(key.name):
                self._warn(f"{key.display_name} will not raise alerts: the model does not know that sound")

    def _learn_taught_sounds(self) -> None:
        scorer = self._scorer
        heads, exact_sounds = {}, {}
        sounds, problems = taught_sounds()
        turned_on = self._settings().sensitivities
        for sound in sorted(sounds, key=lambda sound: sound.key not in turned_on):
            if self._is_stopped:  # the next listener waits for this one, and no alert works meanwhile
                return
            takes = sound.takes()
            if len(takes) < MIN_TAKES:
                problems.append(f"{sound.folder}: recordings of {sound.name} are damaged; teach it again")
                continue
            exact_sounds[sound.key] = ExactSound.of(takes)
            heads[sound.key] = fit_taught_head(takes, scorer)
            scorer.taught_heads = {**scorer.taught_heads, **heads}
            scorer.exact_sounds = {**scorer.exact_sounds, **exact_sounds}
        scorer.taught_heads, scorer.exact_sounds = heads, exact_sounds
        for problem in problems:
            self._warn(f"A taught sound will not raise alerts: {problem}")

    def _learn_answers(self) -> None:
        heads = {}
        for key in dict.fromkeys(
            [*self._settings().sensitivities, *BUILTIN_KEYS, *self._scorer.taught_heads]
        ):
            if self._is_stopped:
                return
            if head := fit_answer_head(answers_to(key), self._scorer):
                heads[key] = head
        self._scorer.answer_heads = heads

    def _warn(self, message: str) -> None:
        """Once, though each answer reloads everything."""
        if message not in self._reported:
            self._reported.add(message)
            self._report(Line("notice", message))
