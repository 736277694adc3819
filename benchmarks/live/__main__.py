"""Live mode: python -m benchmarks.live CORPUS [--only PART...]. It needs whisper-tiny and whisper-base."""

from benchmarks.live import captions, long_streams, names, real_time, teaching, window
from benchmarks.reporting import run_parts

run_parts(
    __doc__,
    {
        "alerts": long_streams.measure_alerts,
        "day": long_streams.measure_day,
        "taught": teaching.measure,
        "names": names.measure,
        "captions": captions.measure,
        "sounds": real_time.measure_sounds,
        "words": real_time.measure_words,
        "window": window.measure,
    },
)
