"""Which alerts are on, how sensitive each is, and which are snoozed."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from act_core.live.alerts.keys import CO_ALARM, SMOKE_ALARM, AlertKey
from act_core.tagging.alert_kinds import Sensitivity


@dataclass(frozen=True)
class AlertSettings:
    sensitivities: Mapping[AlertKey, Sensitivity] = field(default_factory=dict)
    snoozed_until: Mapping[AlertKey, float] = field(default_factory=dict)  # by `time.time()`

    @classmethod
    def from_stored(cls, stored: Mapping[str, Sensitivity]) -> Self:
        return cls({AlertKey.parse(key): sensitivity for key, sensitivity in stored.items()})

    def to_stored(self) -> dict[str, Sensitivity]:
        return {str(key): sensitivity for key, sensitivity in self.sensitivities.items()}

    def is_snoozed(self, key: AlertKey) -> bool:
        return self.snoozed_until.get(key, 0) > time.time()

    def active(self) -> dict[AlertKey, Sensitivity]:
        """The alerts that are on and not snoozed.

        The two alarms are often one device, and whoever asks to hear it must not miss its other rhythm.
        """
        on = dict(self.sensitivities)
        if SMOKE_ALARM in on:
            on.setdefault(CO_ALARM, on[SMOKE_ALARM])
        return {key: level for key, level in on.items() if not self.is_snoozed(key)}
