"""Times as people and subtitle files write them."""

import re

_CLOCK = re.compile(r"(?:(\d{1,4}):(?=[0-5]?\d:))?(?:(\d{1,5}):(?=[0-5]?\d(?!\d)))?(\d{1,7}(?:[.,]\d*)?)")


def clock(seconds: float, *, decimals: int = 0) -> str:
    """Such as 1:05, or 1:02:05 past an hour."""
    minutes, seconds = divmod(round(seconds, decimals), 60)
    hours, minutes = divmod(int(minutes), 60)
    width = len("00.") + decimals if decimals else len("00")
    padded_seconds = f"{seconds:0{width}.{decimals}f}"
    return f"{hours}:{minutes:02}:{padded_seconds}" if hours else f"{minutes}:{padded_seconds}"


def parse_clock(text: str) -> float:
    """Seconds, from such as 65.5, 1:05.5 or 1:02:05. Anything else is a `ValueError`."""
    if not (match := _CLOCK.fullmatch("".join(text.split()))):
        raise ValueError(f"{text!r} is not a time in minutes and seconds, such as 1:05")
    hours, minutes, seconds = (float(one.replace(",", ".")) for one in match.groups("0"))
    return 3600 * hours + 60 * minutes + seconds


def timestamp(seconds: float, decimal_mark: str = ".") -> str:
    """Such as 00:01:05.250."""
    whole_seconds, milliseconds = divmod(round(1000 * seconds), 1000)
    minutes, whole_seconds = divmod(whole_seconds, 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours:02}:{minutes:02}:{whole_seconds:02}{decimal_mark}{milliseconds:03}"
