"""An evaluation's clips as tables."""

from itertools import takewhile
from pathlib import Path, PurePath

from act_core.formats.csv_rows import CSV_ENCODING, csv_table, dcase_table
from act_core.output import save_text
from act_training.metrics.evaluation import Evaluation


def save_predictions(evaluation: Evaluation, path: Path) -> None:
    captions = [clip.caption or "" for clip in evaluation.clips]
    save_text(dcase_table(zip(_file_names(evaluation), captions, strict=True)), path, encoding="utf-8")


def save_clip_scores(evaluation: Evaluation, path: Path) -> None:
    metrics = dict.fromkeys(metric for clip in evaluation.clips for metric in clip.scores)
    rows = (
        {"file_name": name, "caption_predicted": clip.caption or ""}
        | {metric: f"{round(value, 4):g}" for metric, value in clip.scores.items()}
        for name, clip in zip(_file_names(evaluation), evaluation.clips, strict=True)
    )
    save_text(csv_table(["file_name", "caption_predicted", *metrics], rows), path, encoding=CSV_ENCODING)


def _file_names(evaluation: Evaluation) -> list[str]:
    """Without their folders, as DCASE asks, unless only the folders tell two files apart."""
    paths = [PurePath(clip.name) for clip in evaluation.clips]
    if len({path.name.casefold() for path in paths}) == len(paths):
        return [path.name for path in paths]
    levels = zip(*(path.parent.parts for path in paths), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    return [PurePath(*path.parts[shared:]).as_posix() for path in paths]
