from itertools import pairwise
from types import SimpleNamespace

import pytest

from act_core.library import batch as batch_module
from act_core.library.batch import BatchProgress, FileInHand
from act_core.library.record import Presence, State

HOUR_S = 3_600
TAPE_BYTES = 600_000_000


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(batch_module, "monotonic", lambda: clock.now)
    return clock


def done(size, duration_s):
    return SimpleNamespace(size=size, duration=duration_s, state=State.DONE, presence=Presence.HERE)


def batch_of(tapes):
    batch = BatchProgress()
    batch.expect(tapes, tapes * TAPE_BYTES)
    return batch


def times_left(batch, clock, seconds_by_percent, *, recalled_until=0, typical_from=0):
    """What is shown after each hundredth of a tape."""
    tape = FileInHand(TAPE_BYTES)
    shown = []
    for percent, seconds in enumerate(seconds_by_percent, start=1):
        clock.now += seconds
        recalled = min(percent, recalled_until)
        tape.advance(percent / 100, HOUR_S, recalled=recalled, is_typical=percent > typical_from)
        batch.estimate(tape)
        shown.append(batch.seconds_left)
    return shown


def test_a_long_file_after_short_ones_counts_down(clock):
    batch = BatchProgress()
    batch.expect(4, TAPE_BYTES + 3_000)
    for _ in range(3):
        clock.now += 1
        batch.count(done(1_000, 2))
    shown = times_left(batch, clock, 100 * [6])
    assert shown == pytest.approx(range(594, -1, -6))


def test_the_files_after_it_are_counted_at_its_pace(clock):
    assert times_left(batch_of(3), clock, 50 * [6])[-1] == pytest.approx(300 + 2 * 600)


def test_an_uneven_pace_does_not_make_it_rise(clock):
    shown = times_left(batch_of(1), clock, 25 * [5, 2, 12, 5])
    assert all(later <= earlier for earlier, later in pairwise(shown))


def test_an_estimate_that_was_far_too_short_is_corrected(clock):
    assert times_left(batch_of(1), clock, [*10 * [0.5], *40 * [10]])[-1] > 250


@pytest.mark.parametrize("quick_part", [{"recalled_until": 60}, {"typical_from": 60}])
def test_what_was_recalled_or_only_tagged_does_not_set_the_pace(clock, quick_part):
    shown = times_left(batch_of(1), clock, [*60 * [0.2], 10], **quick_part)
    assert shown == [*60 * [None], pytest.approx(390)]


def test_more_files_make_it_longer(clock):
    batch = batch_of(10)
    for _ in range(3):
        clock.now += 10
        batch.count(done(TAPE_BYTES, HOUR_S))
    batch.expect(8, 8 * TAPE_BYTES)
    assert batch.seconds_left == pytest.approx(80)
