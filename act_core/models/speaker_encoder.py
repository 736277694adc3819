"""Resemblyzer's speaker encoder: the LSTM of "Generalized end-to-end loss" (Wan and others, ICASSP 2018)."""

from collections.abc import Sequence

from torch import Tensor, nn
from torch.nn.functional import normalize
from torch.nn.utils.rnn import pack_sequence
from torchaudio.transforms import MelSpectrogram

RATE_HZ = 16_000
MELS = 40
WIDTH = 256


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
        """A unit vector for each wave. The mels are powers, not logarithms, so a wave's level matters."""
        mels = pack_sequence([self.front_end(wave).T for wave in waves], enforce_sorted=False)
        _, (hidden, _) = self.lstm(mels)
        return normalize(self.linear(hidden[-1]).relu(), dim=1)
