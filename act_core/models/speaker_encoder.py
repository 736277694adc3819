"""Resemblyzer's speaker encoder: the LSTM of "Generalized end-to-end loss" (Wan and others, ICASSP 2018)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize
from torch.nn.utils.rnn import pack_sequence, unpack_sequence
from torchaudio.transforms import MelSpectrogram

RATE_HZ = 16_000
MELS = 40
WIDTH = 256
SETTLING_FRAMES = 80


class SpeakerEncoder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.front_end = MelSpectrogram(
            RATE_HZ,
            n_fft=400,
            hop_length=160,
            n_mels=MELS,
            pad_mode="constant",
            norm="slaney",
            mel_scale="slaney",
        )
        self.lstm = nn.LSTM(MELS, WIDTH, num_layers=3)
        self.linear = nn.Linear(WIDTH, WIDTH)

    def forward(self, waves: Sequence[Tensor]) -> Tensor:
        """A unit vector for each wave of a second or more. The mels are not logarithms, so levels matter.

        The makers take the last frame's vector. The mean over frames depends less on the last word.
        """
        mels = pack_sequence([self.front_end(wave).T for wave in waves], enforce_sorted=False)
        states = unpack_sequence(self.lstm(mels)[0])
        means = [normalize(self.linear(one[SETTLING_FRAMES:]).relu()).mean(0) for one in states]
        return normalize(torch.stack(means))
