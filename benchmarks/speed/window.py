"""Drops and a batch, in the real window: python -m benchmarks.speed.window FOLDER."""

import sys
from pathlib import Path

import numpy as np

from act_app.window.launch import begin, open_window
from benchmarks.event_loop import pause, wait

DROPS = 12


def main(folder: Path) -> None:
    _app, window = open_window()
    controller = window.controller
    inspector = window.sounds.inspector
    models: list[object] = []
    controller.worker.in_use.connect(models.append)
    begin(window, [])
    paths = list(map(str, sorted(folder.iterdir())))
    wait(lambda: any(models) and not controller.worker.task.busy)

    def shows_caption_of(path: str) -> bool:
        is_selected = inspector.record is not None and inspector.record.path == path
        return is_selected and bool(inspector.editor.toPlainText())

    def drop(path: str) -> float:
        """The seconds until its caption appears."""
        pause(0.5)
        controller.open([path])
        return sum(wait(lambda: shows_caption_of(path)))

    drops = list(map(drop, paths[:: len(paths) // DROPS]))
    print(
        f"Drop to caption, 10 s clips: median {np.median(drops):.2f} s; "
        f"the first {drops[0]:.2f}; longest {max(drops):.2f}"
    )
    pause(1)
    controller.open([str(folder)])
    gaps = wait(lambda: controller.batch) + wait(lambda: not controller.batch)
    print(
        f"Stalls during a batch of {len(paths) - len(drops)}, which took "
        f"{sum(gaps):.1f} s: longest {1000 * max(gaps):.0f} ms; "
        f"99% under {1000 * np.percentile(gaps, 99):.0f} ms"
    )
    window.close()


if __name__ == "__main__":
    main(Path(sys.argv[1]))
