"""How often a description finds the right kind of sound: python -m benchmarks.search CORPUS.

Each distinct pair of `source_label` and `ucs` among the dev effects is a query. It is answered if a sound of
that CatID is among the first ten. It uses the installed models, so run it with and without MiniLM.
"""

import argparse
import shutil
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from act_core import Captioner, Library
from act_core.meaning.models import installed_search_models
from act_training.data.corpus import read_rows
from benchmarks.reporting import report

Row = Mapping[str, str]

NAMES: dict[str, Callable[[int, Row], Path]] = {
    "hidden": lambda number, row: Path(f"{number}.opus"),
    "visible": lambda number, row: Path(str(number), row["original"]).with_suffix(".opus"),
}


def measure(corpus: Path, rows: Sequence[Row], names: str, captioner: Captioner) -> None:
    with tempfile.TemporaryDirectory() as folder, Library(Path(folder, "library.db")) as library:
        cat_ids = {}
        for number, row in enumerate(rows):
            copy = Path(folder).resolve() / NAMES[names](number, row)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(corpus / row["file"], copy)
            cat_ids[str(copy)] = row["ucs"]
        library.add(*cat_ids)
        library.caption(captioner)
        queries = sorted({(row["source_label"], row["ucs"]) for row in rows})
        for order in ("added", "relevance"):
            firsts = [library.ids(query, order=order)[:10] for query, _ in queries]
            right = [
                [cat_ids[record.path] == cat_id for record in library.records.each(ten)]
                for ten, (_, cat_id) in zip(firsts, queries, strict=True)
            ]
            report(f"Names {names}, by {order}: right in the first ten", map(any, right))
            report(f"Names {names}, by {order}: the first is right", (any(ten[:1]) for ten in right))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--model", default="builtin")
    parser.add_argument("--names", nargs="+", choices=NAMES, default=list(NAMES))
    arguments = parser.parse_args()
    table = read_rows(arguments.corpus / "effects.csv", "file", "split", "source_label", "ucs", "original")
    rows = [row for row in table if row["split"] == "dev"]
    print(f"Search models: {', '.join(model.name for model in installed_search_models()) or 'none'}")
    captioner = Captioner(arguments.model)
    for names in arguments.names:
        measure(arguments.corpus, rows, names, captioner)


if __name__ == "__main__":
    main()
