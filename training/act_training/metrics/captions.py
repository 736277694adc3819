"""The field's caption metrics, through pycocoevalcap. One that cannot run is unavailable, never 0."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, Self

from act_training.extras import missing
from act_training.metrics.tokens import tokenise

Texts = dict[int, list[str]]

METRICS = ("BLEU-1", "BLEU-2", "BLEU-3", "BLEU-4", "ROUGE-L", "METEOR", "CIDEr-D", "SPICE", "SPIDEr")
NEWEST_JAVA_FOR_SPICE = 13
_INSTALL_JAVA = "it needs Java: install a runtime, such as Debian's default-jre-headless"


class Unavailable(Exception):
    pass


class Score(NamedTuple):
    overall: float
    by_clip: list[float]

    @classmethod
    def of(cls, overall: float, by_clip: Iterable[float]) -> Self:
        return cls(float(overall), list(map(float, by_clip)))


def score_captions(
    predictions: Sequence[str], references: Sequence[Sequence[str]]
) -> tuple[dict[str, Score], dict[str, str]]:
    """By metric: the scores, and what each unavailable one needs."""
    if advice := missing("pycocoevalcap"):
        return {}, dict.fromkeys(METRICS, advice)
    texts = _tokenised(predictions, references)
    scores = {f"BLEU-{order}": score for order, score in enumerate(_bleu(*texts), start=1)}
    unavailable = {}
    metrics: dict[str, Callable[[Texts, Texts], Score]] = {
        "ROUGE-L": _rouge,
        "METEOR": _meteor,
        "CIDEr-D": _cider,
        "SPICE": _spice,
    }
    for name, metric in metrics.items():
        try:
            scores[name] = metric(*texts)
        except Unavailable as reason:
            unavailable[name] = str(reason)
    if lacking := [name for name in ("SPICE", "CIDEr-D") if name in unavailable]:
        unavailable["SPIDEr"] = f"it is the mean of CIDEr-D and SPICE, and {lacking[0]} is unavailable"
    else:
        scores["SPIDEr"] = _mean(scores["CIDEr-D"], scores["SPICE"])
    return scores, unavailable


def cider_by_clip(predictions: Sequence[str], references: Sequence[Sequence[str]]) -> list[float]:
    from pycocoevalcap.cider.cider import Cider

    return Score.of(*Cider().compute_score(*_tokenised(predictions, references))).by_clip


def _mean(one: Score, other: Score) -> Score:
    by_clip = map(fmean, zip(one.by_clip, other.by_clip, strict=True))
    return Score.of(fmean([one.overall, other.overall]), by_clip)


def _tokenised(predictions: Sequence[str], references: Sequence[Sequence[str]]) -> tuple[Texts, Texts]:
    """The references and then the predictions, in the order that pycocoevalcap takes them."""
    reference_texts = {clip: list(map(tokenise, captions)) for clip, captions in enumerate(references)}
    predicted_texts = {clip: [tokenise(caption)] for clip, caption in enumerate(predictions)}
    return reference_texts, predicted_texts


def _bleu(references: Texts, predictions: Texts) -> list[Score]:
    from pycocoevalcap.bleu.bleu import Bleu

    return list(map(Score.of, *Bleu(4).compute_score(references, predictions, verbose=0)))


def _rouge(references: Texts, predictions: Texts) -> Score:
    from pycocoevalcap.rouge.rouge import Rouge

    return Score.of(*Rouge().compute_score(references, predictions))


def _cider(references: Texts, predictions: Texts) -> Score:
    from pycocoevalcap.cider.cider import Cider

    if len(references) < 2:
        raise Unavailable("it weighs words by their rarity among clips, so it needs two or more")
    return Score.of(*Cider().compute_score(references, predictions))


def _meteor(references: Texts, predictions: Texts) -> Score:
    from pycocoevalcap.meteor.meteor import Meteor

    _java_version()
    meteor = Meteor()
    try:
        return Score.of(*meteor.compute_score(references, predictions))
    except (OSError, ValueError) as error:
        meteor.lock.release()  # or its finaliser would wait for ever
        meteor.meteor_p.stdin.raw.close()
        raise Unavailable("Java could not run it; it needs 2 GB of memory") from error


def _spice(references: Texts, predictions: Texts) -> Score:
    from pycocoevalcap.spice import get_stanford_models, spice

    # Checked first, because pycocoevalcap would download CoreNLP unasked.
    models = Path(get_stanford_models.SPICEDIR, "lib", f"{get_stanford_models.JAR}-models.jar")
    needs = [] if models.exists() else [f"CoreNLP (run: python -m {get_stanford_models.__name__})"]
    if not shutil.which("java") or _java_version() > NEWEST_JAVA_FOR_SPICE:
        needs.append(f"Java 8 to {NEWEST_JAVA_FOR_SPICE} first on the PATH")
    if needs:
        raise Unavailable(f"it needs {' and '.join(needs)}")
    try:
        with _stdout_to_stderr():
            overall, by_clip = spice.Spice().compute_score(references, predictions)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        raise Unavailable(
            "Java could not run it; it needs 8 GB of memory, and to write in pycocoevalcap's folder"
        ) from error
    return Score.of(overall, (clip["All"]["f"] for clip in by_clip))


def _java_version() -> int:
    if shutil.which("java"):
        process = subprocess.run(["java", "-version"], capture_output=True, text=True, errors="replace")
        # Without a runtime, macOS has a `java` that only offers to install one.
        if version := re.search(r'version "(?:1\.)?(\d+)', process.stderr):
            return int(version[1])
    raise Unavailable(_INSTALL_JAVA)


@contextmanager
def _stdout_to_stderr() -> Iterator[None]:
    """SPICE's Java prints to standard output, which is for the results."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        os.dup2(saved, 1)
        os.close(saved)
