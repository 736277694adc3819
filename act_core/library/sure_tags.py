"""Leave out the tags that are only guesses, before they go into a file or an export."""

import dataclasses

from act_core.formats.guesses import sure_labels
from act_core.library.record import Record
from act_core.timeline import Timeline


def with_sure_tags(record: Record, timeline: Timeline | None) -> Record:
    """Tags that a person wrote or accepted all count as sure. Correcting the caption does not accept them."""
    if record.edits.tags is not None or timeline is None:
        return record
    sure = sure_labels(timeline)
    return dataclasses.replace(record, model_tags=tuple(tag for tag in record.model_tags if tag in sure))
