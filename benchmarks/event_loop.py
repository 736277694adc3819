"""Run the real window while a benchmark waits on it."""

import time
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEventLoop, Qt, QTimer

TICK_MS = 2


def wait(condition: Callable[[], object]) -> list[float]:
    """Run the event loop until `condition` holds. Returns the seconds between ticks of a fast timer."""
    loop = QEventLoop()
    ticks = [time.perf_counter()]
    timer = QTimer(interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)

    def tick() -> None:
        ticks.append(time.perf_counter())
        if condition():
            loop.quit()

    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    return list(np.diff(ticks))


def pause(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(round(1_000 * seconds), loop.quit)
    loop.exec()
