"""Regroups a stream's blocks, which have any length, into chunks of one length."""

import numpy as np

from act_core.audio.stream import Samples


class Chunker:
    def __init__(self, channels: int, chunk_frames: int) -> None:
        self._chunk_frames = chunk_frames
        self.rest = np.zeros((channels, 0), np.float32)  # less than a chunk

    def __call__(self, block: Samples) -> Samples:
        """From [channels, frames] to the chunks that they complete, as [channels, chunks, frames]."""
        samples = np.concatenate([self.rest, block], axis=1) if self.rest.size else block
        count = samples.shape[1] // self._chunk_frames
        end = count * self._chunk_frames
        self.rest = samples[:, end:].copy()
        return samples[:, :end].reshape(len(samples), count, self._chunk_frames)
