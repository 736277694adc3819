"""Tell a person at a terminal, once, about the download that makes captions better."""

import sys
from contextlib import suppress

from act_app.cli.terminal import is_terminal
from act_core.model_store.catalogue import EFFICIENTAT, is_installed
from act_core.paths import home

OFFER = (
    "Captions are right more often with a second model, EfficientAT. It is a 20 MB download:\n"
    f"    act-captioner models get {EFFICIENTAT}"
)


def offer_efficientat(chosen_model: str | None) -> None:
    if chosen_model or not is_terminal(sys.stderr) or is_installed(EFFICIENTAT):
        return
    with suppress(OSError):  # it was offered before, or this offer could not be remembered
        (home() / "efficientat-offered").touch(exist_ok=False)
        print(OFFER, file=sys.stderr)
