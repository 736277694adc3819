"""Derive the tables of AudioSet's classes with their ancestors, and of the Universal Category System.

python scripts/derive_tables.py FOLDER CATEGORIES_CSV    (the folder holds classes.csv and ontology.json)
"""

import csv
import json
import re
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

from act_core.timeline import FUNCTION_WORDS
from act_resources import CLASS_TABLE, UCS_TABLE, UCS_WORDS

CREDIT = "# Derived from the AudioSet ontology (Gemmeke and others, Google), CC BY-SA 4.0."
UCS_CREDIT = "# Derived from the Universal Category System 8.2.1 (universalcategorysystem.com), CC0."
# An explanation also says what belongs elsewhere, and those words would attract the wrong sounds.
EXCLUSION = re.compile(r"\b(not|no|non|without|excluding|except|aside from|as opposed to|than|\w+n't)\b.*")
FILLER = FUNCTION_WORDS | frozenset(
    """
    about all also although always any anything anywhere based basic best better but can categories
    category commonly could cover covers definitely e each eg either else especially etc even example
    examples fall fit fits found g general generally generic get go goes good have here i if include
    includes including isolated item items just kind kinds like likely list lots made mainly make manner
    many may maybe meant might misc more most mostly much now often one only other others out overlap
    overtly own particularly possible possibly predominantly probably put really recording recordings
    related relating relatively s same so something sound sounding sounds specific specifically such
    technically that them these they thing things think this those though too type types typically under
    up use used usually variety various very well what when where whether which who will would you your
    """.split()  # noqa: SIM905
)


def derive_classes(folder: Path) -> None:
    with (folder / "classes.csv").open(encoding="utf-8", newline="") as file:
        names = {row["mid"]: row["display_name"] for row in csv.DictReader(file)}
    parents = defaultdict(list)
    for node in json.loads((folder / "ontology.json").read_text(encoding="utf-8")):
        for child in node["child_ids"]:
            parents[child].append(node["id"])

    @cache
    def implied(mid: str) -> frozenset[str]:
        # Only ancestors on every path are certain: a hiss is a cat, a snake or steam, so it implies none.
        paths = [implied(parent) | {parent} for parent in parents[mid]]
        return frozenset.intersection(*paths) if paths else frozenset()

    rows = [f"{mid}\t{name}\t{','.join(sorted(implied(mid) & names.keys()))}" for mid, name in names.items()]
    CLASS_TABLE.write_text("\n".join([CREDIT, *rows, ""]), encoding="utf-8")


def derive_categories(table: Path) -> None:
    with table.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    names = [f"{row['CatID']}\t{row['Category']}\t{row['SubCategory']}" for row in rows]
    UCS_TABLE.write_text("\n".join([UCS_CREDIT, *names, ""]), encoding="utf-8")
    headings = set(re.findall(r"[A-Z]{2,}", " ".join(names)))
    words = [f"{row['CatID']}\t{' '.join(key_words(row['Explanations'], headings))}" for row in rows]
    UCS_WORDS.write_text("\n".join([UCS_CREDIT, *words, ""]), encoding="utf-8")


def key_words(explanation: str, headings: set[str]) -> list[str]:
    """The words that say what belongs in a category, in alphabetical order."""
    first, *others = re.split(r"[.()]", explanation)
    words = set()
    for part in (*first.split(","), *others):  # a later sentence that refers elsewhere is all about that
        capitals = re.findall(r"\b[A-Z]{2,}\b", part)
        is_reference = any(headings & {word, word.removesuffix("S"), word + "S"} for word in capitals)
        if not is_reference and "another category" not in part:
            for clause in part.lower().split(","):
                words.update(re.findall(r"[^\W_]{2,}", EXCLUSION.sub("", clause)))
    return sorted(words - FILLER)


if __name__ == "__main__":
    derive_classes(Path(sys.argv[1]))
    derive_categories(Path(sys.argv[2]))
