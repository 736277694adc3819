"""How often the library suggests the right UCS category, for effects under the names that their packs gave.

python -m benchmarks.categories CORPUS [--split train] [--model MODEL] [--keep FOLDER]
"""

import argparse
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from act_core import Captioner, Library
from act_core.library.categories.clues import clues_of
from act_core.library.categories.suggestion import Suggestion, suggest
from act_core.ontology import find_category
from act_training.data.corpus import read_rows
from benchmarks.reporting import report

FILED_EVERY = 5  # of the groups of takes

Row = Mapping[str, str]


def add_effects(library: Library, corpus: Path, split: str, folder: Path) -> dict[int, Row]:
    """Copy each pack's effects to their original paths, and add the packs. Gives the rows by sound."""
    rows = [row for row in read_rows(corpus / "effects.csv", "file", "ucs") if row["split"] == split]
    by_path = {}
    for row in rows:
        path = folder / Path(row["file"]).parent.name / row["original"]
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            shutil.copyfile(corpus / row["file"], path)
        by_path[path] = row
    library.add(folder)
    return {library.ids_at(path)[0]: row for path, row in by_path.items()}


def measure(title: str, suggestions: Sequence[Suggestion], rows: Sequence[Row]) -> None:
    truths = [find_category(row["ucs"]) for row in rows]
    trials = [(one, truth) for one, truth in zip(suggestions, truths, strict=True) if truth]
    is_right = [bool(one.category and one.category.category == truth.category) for one, truth in trials]
    is_sure = [bool(one.category) and not one.is_guess for one, _ in trials]
    report(f"{title}: the Category is right", is_right)
    report(
        "  among those not marked as guesses",
        (right for right, sure in zip(is_right, is_sure, strict=True) if sure),
    )
    report("  the share that is not marked as a guess", is_sure)
    report("  the CatID is among the three suggestions", (truth in one.categories for one, truth in trials))


def measure_evidence(library: Library, rows: Mapping[int, Row]) -> None:
    records = list(library.records.each(rows))
    measure("Names and audio", [record.suggestion for record in records], list(rows.values()))
    clues = [clues_of(library.database, one, library.records.stages.fields(one.id)) for one in records]
    unnamed = [suggest(replace(one, name="", folders=(), description="")) for one in clues]
    measure("The audio alone", unnamed, list(rows.values()))


def measure_filing(library: Library, rows: Mapping[int, Row]) -> None:
    """The user files some sounds. Other takes of those are not scored, since they would be too easy."""
    groups = set(sorted({row["group"] for row in rows.values()})[::FILED_EVERY])
    filed = [sound for sound, row in rows.items() if row["group"] in groups]
    others = {sound: row for sound, row in rows.items() if row["group"] not in groups}
    before = [record.suggestion for record in library.records.each(others)]
    for sound in filed:
        library.edits.edit([sound], category=rows[sound]["ucs"])
    after = [record.suggestion for record in library.records.each(others)]
    library.edits.revert(filed)
    measure("The other four fifths", before, list(others.values()))
    measure("Once a fifth is filed", after, list(others.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--split", choices=("dev", "train"), default="dev")
    parser.add_argument("--model", default="builtin")
    parser.add_argument("--keep", type=Path, help="a folder for the copies and the library, to use again")
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        with Library(folder / "library.db") as library:
            rows = add_effects(library, arguments.corpus, arguments.split, folder / "packs")
            library.caption(Captioner(arguments.model), beam_size=1)
            measure_evidence(library, rows)
            measure_filing(library, rows)


if __name__ == "__main__":
    main()
