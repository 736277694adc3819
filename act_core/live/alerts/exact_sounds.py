"""Taught sounds that are the same every time, and so can be matched even under music.

A few pure notes are matched best by a template, and a richer sound by a matched filter.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from act_core.audio.stream import Samples
from act_core.live.alerts.keys import AlertKey
from act_core.live.alerts.matched_filter import MatchedFilter, make_matched_filter, whiten
from act_core.live.alerts.recordings import RATE_HZ
from act_core.live.alerts.templates import HEARD_S, Spectrum, Template, make_template


class ExactSound(NamedTuple):
    """It has neither if its takes differ."""

    template: Template | None
    matched_filter: MatchedFilter | None

    @classmethod
    def of(cls, takes: Sequence[Samples]) -> Self:
        return cls(make_template(takes), make_matched_filter(takes))


def match(sounds: Mapping[AlertKey, ExactSound], history: Samples) -> dict[AlertKey, float]:
    """The margin of each sound that can be matched, which is above zero if it has just been heard."""
    if not any(map(any, sounds.values())):
        return {}
    heard = history[-round(HEARD_S * RATE_HZ) :]
    spectrum, whitened = Spectrum.of(heard), whiten(heard)
    margins = {}
    for key, (template, matched_filter) in sounds.items():
        found = [template.margin(spectrum)] if template else []
        found += [matched_filter.margin(whitened)] if matched_filter else []
        if found:
            margins[key] = max(found)
    return margins
