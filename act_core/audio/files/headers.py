"""The limits on what a header may claim, which are checked before a decoder trusts it."""

MAX_CHANNELS = 256
RATES_HZ = range(1_000, 768_001)


def check_format(*, rate_hz: int, channels: int) -> None:
    if not 1 <= channels <= MAX_CHANNELS:
        raise ValueError(f"it claims {channels} channels, and 1 to {MAX_CHANNELS} can be read")
    if rate_hz not in RATES_HZ:
        raise ValueError(f"it claims a sample rate of {rate_hz} Hz, and 1 to 768 kHz can be read")
