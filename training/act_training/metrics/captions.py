"""The field's caption metrics, through pycocoevalcap. One that cannot run is unavailable, never 0."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from pycocoevalcap.bleu.bleu import Bleu
from pycocoevalcap.cider.cider import Cider
from pycocoevalcap.meteor.meteor import Meteor
from pycocoevalcap.rouge.rouge import Rouge
from pycocoevalcap.spice import get_stanford_models, spice

from act_training.metrics.tokens import tokenise

Texts = dict[int, list[str]]

NEWEST_JAVA_FOR_SPICE = 13
_INSTALL_JAVA = "it needs Java: install a runtime, such as Debian's default-jre-headless"


class Unavailable(Exception):
    pass


@dataclass
class Scores:
    values: dict[str, float] = field(default_factory=dict)
    unavailable: dict[str, str] = field(default_factory=dict)  # with what to install


def score_captions(predictions: Sequence[str], references: Sequence[Sequence[str]]) -> Scores:
    texts = _tokenised(predictions, references)
    bleu, _ = Bleu(4).compute_score(*texts, verbose=0)
    scores = Scores({f"BLEU-{order}": float(score) for order, score in enumerate(bleu, start=1)})
    metrics: dict[str, Callable[[Texts, Texts], float]] = {
        "ROUGE-L": _rouge,
        "METEOR": _meteor,
        "CIDEr-D": _cider,
        "SPICE": _spice,
    }
    for name, metric in metrics.items():
        try:
            scores.values[name] = metric(*texts)
        except Unavailable as reason:
            scores.unavailable[name] = str(reason)
    if missing := [name for name in ("SPICE", "CIDEr-D") if name in scores.unavailable]:
        scores.unavailable["SPIDEr"] = f"it is the mean of CIDEr-D and SPICE, and {missing[0]} is unavailable"
    else:
        scores.values["SPIDEr"] = (scores.values["CIDEr-D"] + scores.values["SPICE"]) / 2
    return scores


def cider_by_clip(predictions: Sequence[str], references: Sequence[Sequence[str]]) -> list[float]:
    _, by_clip = Cider().compute_score(*_tokenised(predictions, references))
    return [float(score) for score in by_clip]


def _tokenised(predictions: Sequence[str], references: Sequence[Sequence[str]]) -> tuple[Texts, Texts]:
    """The references and then the predictions, in the order that pycocoevalcap takes them."""
    reference_texts = {clip: list(map(tokenise, captions)) for clip, captions in enumerate(references)}
    predicted_texts = {clip: [tokenise(caption)] for clip, caption in enumerate(predictions)}
    return reference_texts, predicted_texts


def _rouge(references: Texts, predictions: Texts) -> float:
    return float(Rouge().compute_score(references, predictions)[0])


def _cider(references: Texts, predictions: Texts) -> float:
    if len(references) < 2:
        raise Unavailable("it weighs words by their rarity among clips, so it needs two or more")
    return float(Cider().compute_score(references, predictions)[0])


def _meteor(references: Texts, predictions: Texts) -> float:
    _java_version()
    meteor = Meteor()
    try:
        return float(meteor.compute_score(references, predictions)[0])
    except (OSError, ValueError) as error:
        meteor.lock.release()  # or its finaliser would wait for ever
        meteor.meteor_p.stdin.raw.close()
        raise Unavailable("Java could not run it; it needs 2 GB of memory") from error


def _spice(references: Texts, predictions: Texts) -> float:
    # Checked first, because pycocoevalcap would download CoreNLP unasked.
    models = Path(get_stanford_models.SPICEDIR, "lib", f"{get_stanford_models.JAR}-models.jar")
    needs = [] if models.exists() else [f"CoreNLP (run: python -m {get_stanford_models.__name__})"]
    if not shutil.which("java") or _java_version() > NEWEST_JAVA_FOR_SPICE:
        needs.append(f"Java 8 to {NEWEST_JAVA_FOR_SPICE} first on the PATH")
    if needs:
        raise Unavailable(f"it needs {' and '.join(needs)}")
    try:
        with _stdout_to_stderr():
            return float(spice.Spice().compute_score(references, predictions)[0])
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        raise Unavailable(
            "Java could not run it; it needs 8 GB of memory, and to write in pycocoevalcap's folder"
        ) from error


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
