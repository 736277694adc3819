"""How often each attribute is stated, and how often rightly, on audio whose truth is known."""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np

from act_core import Captioner
from act_core.attributes import names
from act_core.attributes.names import Attributes
from act_core.audio.acoustics import RATE_HZ
from benchmarks.attributes import music, scenes
from benchmarks.attributes.scenes import Composer, Scene
from benchmarks.reporting import report

Compose = Callable[[Composer], Iterator[Scene]]


def _rounds(compose: Compose, count: int) -> Compose:
    return lambda composer: (scene for _ in range(count) for scene in compose(composer))


PARTS: dict[str, Compose] = {
    "count": _rounds(scenes.counts, 15),
    "uncountable": _rounds(scenes.uncountable, 25),
    "pace": _rounds(scenes.paces, 25),
    "level": _rounds(scenes.levels, 20),
    "pitch": _rounds(scenes.pitches, 25),
    "space": _rounds(scenes.spaces, 20),
    "movement": _rounds(scenes.movements, 20),
    "background": _rounds(scenes.backgrounds, 50),
    "band": lambda composer: music.band(composer, 60),
    "loops": music.loops,
}


def is_right(name: str, stated: float | str, truth: float | str | None) -> bool:
    if truth is None:
        return False
    if name == names.TEMPO_BPM:
        return abs(float(stated) / float(truth) - 1) <= 0.02
    return scenes.are_kin(str(stated), str(truth)) if name == names.BACKGROUND else stated == truth


def report_results(part: str, results: Iterable[tuple[Scene, Attributes]]) -> None:
    figures = defaultdict[str, list[bool]](list)
    for scene, attributes in results:
        for name, truth in scene.truth.items():
            stated = attributes.get(name)
            figures[f"{name} is stated" + (" where there is none" if truth is None else "")].append(
                bool(stated)
            )
            if stated and part != "uncountable":
                figures[f"{name} is right"].append(is_right(name, stated, truth))
            if stated and name == names.TEMPO_BPM:
                is_near = any(is_right(name, float(stated) * factor, truth) for factor in (0.5, 1, 2))
                figures[f"{name} is right, half or double"].append(is_near)
    for figure, outcomes in sorted(figures.items()):
        report(f"{part}: {figure}", outcomes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--split", choices=["train", "dev"], default="dev", help="tune on train")
    arguments = parser.parse_args()
    captioner = Captioner()
    for part in arguments.only:
        composer = Composer(
            arguments.corpus, arguments.split, np.random.default_rng(list(arguments.split.encode()))
        )
        report_results(
            part,
            (
                (scene, captioner.caption(scene.samples, rate_hz=RATE_HZ).attributes)
                for scene in PARTS[part](composer)
            ),
        )


if __name__ == "__main__":
    main()
