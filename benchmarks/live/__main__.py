"""Live mode: python -m benchmarks.live CORPUS [--only PART...]. It needs whisper-tiny and whisper-base."""

from benchmarks.live import alerts, captions, long_streams, names, real_time, teaching, thresholds, window
from benchmarks.reporting import run_parts

run_parts(
    __doc__,
    {
        "thresholds": thresholds.choose,
        "alerts": alerts.measure_caught,
        "patterns": alerts.measure_patterns,
        "battery": alerts.measure_low_battery,
        "false-alerts": alerts.measure_false_alerts,
        "look-alikes": alerts.measure_look_alikes,
        "stream": long_streams.measure_captions,
        "day": long_streams.measure_day,
        "taught": teaching.measure,
        "taught-doorbells": teaching.measure_doorbells,
        "names": names.measure,
        "captions": captions.measure,
        "sounds": real_time.measure_sounds,
        "words": real_time.measure_words,
        "window": window.measure,
    },
)
