"""The library with 100,000 rows: python -m benchmarks.library [--rows N]. It needs a display, or Xvfb."""

import argparse
import os
import shutil
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random

import numpy as np
from PySide6.QtWidgets import QApplication

from act_app.window.main_window import MainWindow
from act_core import Library, Segment, Timeline
from act_core.class_ids import MALE_SPEECH
from act_core.meaning.head import builtin_head
from act_core.meaning.models import installed_search_models
from act_core.ontology import audioset
from act_core.options import ORDERS
from act_core.timeline import Provenance, Stage, Tag
from act_training.builtin.text.phrases import phrases

QUERIES = (
    *("", "a", "d", "do", "dog", "animal", "music", '"a man speaks"', "dog OR cat OR rain", "NOT music"),
    *("tag:dog duration:<5 reviewed:no", "duration:<30", "path:reel-007", "take"),
    *(
        "heavy metal impact",
        "scary",
        "step",
        "footstpes",
        "a man speaks over music",
        "dog barking duration:<5",
    ),
)


def fill(library: Library, rows: int) -> None:
    """Made-up results of one to three sounds, a third of them with speech."""
    random = Random(0)
    vectors = np.random.default_rng(0)
    classes = audioset()
    made_by = Provenance("made up", builtin_head().encoder_hash, {})  # so that every sound has a meaning
    provenance = dict.fromkeys([Stage.TAGS, Stage.CAPTIONS, Stage.EMBEDDING], made_by)
    with library.database.transaction():
        for number in range(rows):
            labels = random.sample(classes.ids, random.randint(1, 2))
            if random.random() < 1 / 3:
                labels.append(MALE_SPEECH)
            caption = " and ".join(phrases()[label].clauses[0] for label in labels).capitalize()
            tags = tuple(Tag(classes[at].label, classes[at].mid, random.uniform(0.3, 1)) for at in labels)
            duration = random.uniform(1, 60)
            vector = vectors.standard_normal(256, np.float32)
            segments = (Segment(0, duration, caption, 1),)
            path = f"/archive/reel-{number // 500:03}/take {random.randrange(10**6)}-{number}.wav"
            sound = library.database.value(
                "INSERT INTO sounds (path, name, size, modified_ns, state, presence) "
                "VALUES (?, '', 0, 0, 'done', 'offline') RETURNING id",
                os.fsencode(path),
            )
            timeline = Timeline(
                path,
                duration,
                "made up",
                caption,
                confidence=tags[0].score,
                tags=tags,
                segments=segments,
                embedding=vector,
                provenance=provenance,
            )
            library.records.store(sound, timeline, digest=None)


def milliseconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - started)


def measure_searches(library: Library) -> None:
    print(f"Reading the indexes, once: {milliseconds(library.finder.prepare):.0f} ms")
    for order in ORDERS:
        searches = {query: partial(library.finder.ids, query, order=order, typing=True) for query in QUERIES}
        times = {
            query: np.median([milliseconds(search) for _ in range(3)]) for query, search in searches.items()
        }
        slowest = max(times, key=times.__getitem__)
        print(
            f"Search, by {order}: median {np.median([*times.values()]):.0f} ms; "
            f"slowest {times[slowest]:.0f} ms ({slowest!r})"
        )
    similar = [milliseconds(partial(library.like, sound)) for sound in range(1, 11)]
    print(f"Sounds like this one: median {np.median(similar):.0f} ms; slowest {max(similar):.0f} ms")


def measure_window(app: QApplication, rows: int) -> float:
    started = time.perf_counter()
    window = MainWindow()
    window.show()
    app.processEvents()
    opening = 1000 * (time.perf_counter() - started)
    table = window.sounds.table
    random = Random(0)
    bar = table.verticalScrollBar()

    def frame(position: int) -> None:
        bar.setValue(position)
        app.processEvents()

    for name, positions in (
        ("wheel", range(0, 200 * 120, 120)),
        ("scroll bar", [random.randint(0, bar.maximum()) for _ in range(200)]),
    ):
        times = [milliseconds(partial(frame, position)) for position in positions]
        print(
            f"{rows:,} rows, a frame of the {name}: median {np.median(times):.1f} ms, "
            f"95% under {np.percentile(times, 95):.1f} ms"
        )
    selecting = milliseconds(table.selectAll) + milliseconds(app.processEvents)
    print(f"{rows:,} rows, selecting all: {selecting:.0f} ms")
    window.close()
    return opening


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=100_000)
    rows = parser.parse_args().rows
    app = QApplication([])
    search_models = installed_search_models()
    print(f"Search models: {', '.join(model.name for model in search_models) or 'none'}")
    openings = []
    app.setStyle("Fusion")
    for count in (1_000, rows):
        with tempfile.TemporaryDirectory() as home:
            os.environ["ACT_CAPTIONER_HOME"] = home
            for model in search_models:
                shutil.copytree(model.folder, Path(home, "search", model.name))
            with Library() as library:
                fill(library, count)
                if count == rows:
                    measure_searches(library)
            print(f"{count:,} rows: {Path(home, 'library.db').stat().st_size / 1e6:.0f} MB")
            openings.append(measure_window(app, count))
    print(f"Opening takes {openings[1]:.0f} ms: {openings[1] / openings[0]:.2f} times as long as with 1,000")


if __name__ == "__main__":
    main()
