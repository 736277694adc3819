"""Lines for the history about problems that leave a gap in it while the input stays open."""

import math
import time

from act_core.live.events import Line, ProblemKind, Status

REPEAT_S = 300  # the same slowness is not written again within this long
DEAFNESS = {ProblemKind.INPUT_MUTED: "Hearing nothing. ", ProblemKind.LISTENER_HUNG: ""}
SLOWNESS = (ProblemKind.FALLING_BEHIND, ProblemKind.SPEECH_IMPAIRED)


class ProblemLog:
    def __init__(self) -> None:
        self._deafness: ProblemKind | None = None
        self._last_seen_at: dict[str, float] = {}

    def notice_of(self, status: Status) -> Line | None:
        """Take the next status, and return a line if a problem has begun, or if hearing is back."""
        problem = status.problem
        previous = self._deafness
        self._deafness = problem.kind if problem and problem.kind in DEAFNESS else None
        if problem and self._deafness:
            return (
                None if problem.kind is previous else Line("notice", DEAFNESS[problem.kind] + problem.message)
            )
        if previous and status.ring:
            return Line("notice", "Hearing again")
        if problem and problem.kind in SLOWNESS:
            is_new = time.monotonic() - self._last_seen_at.get(problem.message, -math.inf) > REPEAT_S
            self._last_seen_at[problem.message] = time.monotonic()
            return Line("notice", problem.message) if is_new else None
        return None
