"""Leave out the tags that are only guesses, before they go into a file or its name."""

import dataclasses

from act_core.formats.guesses import sure_labels
from act_core.library.record import Record
from act_core.library.records import Records


def with_sure_tags(records: Records, record: Record) -> Record:
    """Tags that a person wrote or accepted all count as sure. Correcting the caption does not accept them."""
    timeline = records.timeline(record) if record.edits.tags is None else None
    if not timeline:
        return record
    sure = sure_labels(timeline)
    return dataclasses.replace(record, model_tags=tuple(tag for tag in record.model_tags if tag in sure))
