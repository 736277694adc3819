import numpy as np

from act_core.audio.devices.ring_buffer import RingBuffer


def test_the_ring_keeps_the_latest_frames():
    ring = RingBuffer(rate_hz=4, channels=1)
    for start in range(0, 300, 25):
        ring.write(np.arange(start, start + 25, dtype=np.float32)[:, None])
    assert ring.read(0, 999).tolist() == list(range(180, 300))
