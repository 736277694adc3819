"""What the app says is on a tape: its pauses, its segments, its parts and the course in its caption."""

import argparse
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from act_core import Captioner, Segment, Timeline
from act_core.audio.acoustics import RATE_HZ
from act_core.formats.time_index import Timed
from act_core.timeline import is_silence, tells_of_speech
from benchmarks.reporting import report
from benchmarks.tapes import Stretch, Tape, tapes, tapes_in_a_place

NEAR_S = 5
# What a true caption of each kind of part says. The patterns are model-written.
WORDS = {
    "speech": r"speak|talk|speech|convers|narrat",
    "music": r"music|song|piano|guitar|orchestra|violin|sings",
    "street": r"traffic|\bcars?\b|vehicle|street|engine|\bbus\b|truck|horn",
    "birds": r"bird|chirp",
    "rain": r"rain",
}

Item = TypeVar("Item", bound=Timed)
Results = Sequence[tuple[Tape, Timeline]]


def segments(results: Results) -> None:
    pauses = [(pause, timeline) for tape, timeline in results for pause in tape.quiet if _seconds(pause) >= 2]
    report("Pauses captioned as a sound", (any(map(_is_sound, _within(p, t.segments))) for p, t in pauses))
    report(
        "Pauses with an event", (any(e.label != "Speech" for e in _within(p, t.events)) for p, t in pauses)
    )
    report("Segments a minute", (60 * len(t.segments) / t.duration for _, t in results), ".1f")
    report("Segments whose caption is true", (_is_true(s, tape) for tape, t in results for s in t.segments))
    turns = [(turn, timeline) for tape, timeline in results for turn in tape.turns]
    report("Turns lost in silence", (_share(turn, _silences(t)) > 0.25 for turn, t in turns))
    alone = [timeline for tape, timeline in results if len({turn.kind for turn in tape.turns}) == 1]
    report(
        "Tapes of one sex said to have both",
        (any("and a woman" in s.caption for s in t.segments) for t in alone),
    )
    report("Turns given to the other sex alone", (_has_wrong_sex(turn, t) for turn, t in turns))


def parts(results: Results) -> None:
    report("Tapes with the right number of parts", (len(t.parts) == len(tape.parts) for tape, t in results))
    pairs = [(part, timeline.parts) for tape, timeline in results for part in tape.parts]
    report(
        f"Parts whose start is found within {NEAR_S} s",
        (any(abs(one.start - part.start) <= NEAR_S for one in found) for part, found in pairs),
    )
    report(
        "Parts whose caption names their sound",
        (
            _share(part, [one for one in found if _names(one.caption, part.kind)]) > 0.5
            for part, found in pairs
        ),
    )


def course(results: Results, name: str) -> None:
    several = [(tape, timeline.caption) for tape, timeline in results if len(tape.parts) > 1]
    report(f"{name}: parts that the caption names", (_names(c, p.kind) for t, c in several for p in t.parts))
    report(f"{name}: captions that name all, in order", (_is_in_order(c, t.parts) for t, c in several))


def _seconds(timed: Timed) -> float:
    return timed.end - timed.start


def _share(timed: Timed, others: Iterable[Timed]) -> float:
    """How much of it the others cover."""
    return sum(max(0, min(timed.end, one.end) - max(timed.start, one.start)) for one in others) / _seconds(
        timed
    )


def _within(pause: Stretch, items: Sequence[Item]) -> list[Item]:
    return [item for item in items if _share(item, [pause]) > 0.6]


def _silences(timeline: Timeline) -> list[Segment]:
    return [segment for segment in timeline.segments if is_silence(segment.caption)]


def _is_sound(segment: Segment) -> bool:
    return not is_silence(segment.caption) and not tells_of_speech(segment.caption)


def _names(caption: str, kind: str) -> bool:
    return bool(re.search(WORDS[kind], caption.lower()))


def _is_true(segment: Segment, tape: Tape) -> bool:
    """Whether it names the part that it mostly lies in, or is silence where there is only the room."""
    if is_silence(segment.caption):
        return _share(segment, tape.quiet) > 0.6
    return any(_share(segment, [part]) > 0.5 and _names(segment.caption, part.kind) for part in tape.parts)


def _has_wrong_sex(turn: Stretch, timeline: Timeline) -> bool:
    caption = max(timeline.segments, key=lambda segment: _share(turn, [segment])).caption
    said = set(re.findall(r"\b(?:wo)?man\b", caption))
    return bool(said) and turn.kind not in said


def _is_in_order(caption: str, truth: Sequence[Stretch]) -> bool:
    kinds = dict.fromkeys(part.kind for part in truth)  # a sound that returns need not be named again
    return bool(re.search(".*".join(f"({WORDS[kind]})" for kind in kinds), caption.lower()))


def measure(captioner: Captioner, plain: Iterable[Tape], placed: Iterable[tuple[str, Tape]]) -> None:
    results = [(tape, captioner.caption(tape.wave, rate_hz=RATE_HZ)) for tape in plain]
    segments(results)
    parts(results)
    course(results, "Tapes")
    in_places = [(place, tape, captioner.caption(tape.wave, rate_hz=RATE_HZ)) for place, tape in placed]
    course([(tape, timeline) for _, tape, timeline in in_places], "In a place")
    report(
        "In a place: it is said to go on throughout",
        (_names(t.caption, place) and "throughout" in t.caption for place, _, t in in_places),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shared", type=Path, help="the folder that holds corpus/ and speech/")
    parser.add_argument("--model", default="builtin")
    parser.add_argument("--split", choices=("train", "dev"), default="dev")
    arguments = parser.parse_args()
    measure(
        Captioner(arguments.model),
        tapes(arguments.shared, arguments.split, count=12),
        tapes_in_a_place(arguments.shared, arguments.split, count=6),
    )


if __name__ == "__main__":
    main()
