"""Waveforms [batch, samples] to log-mel spectrograms [batch, mels, frames]."""

import torch
from torch import Tensor, nn
from torchaudio.compliance.kaldi import get_mel_banks
from torchaudio.transforms import AmplitudeToDB, MelSpectrogram, Spectrogram

from act_core.models.config import MelConfig


class LogMel(nn.Module):
    """ACT's front end: Slaney mels in decibels, floored 80 dB below each clip's peak."""

    def __init__(self, config: MelConfig) -> None:
        super().__init__()
        self.mel = MelSpectrogram(
            config.rate_hz,
            n_fft=config.fft_size,
            win_length=config.window_size,
            hop_length=config.hop_size,
            f_max=config.max_hz,
            n_mels=config.mels,
            power=None,
            norm="slaney",
            mel_scale="slaney",
        )
        self.to_db = AmplitudeToDB(top_db=80)

    def forward(self, waves: Tensor) -> Tensor:
        mel = self.mel.mel_scale(_power(self.mel.spectrogram(waves)))
        # The channel axis makes torchaudio take the floor from each clip, not from the whole batch.
        decibels: Tensor = self.to_db(mel[:, None])
        return decibels[:, 0, :, :-1]


class KaldiLogMel(nn.Module):
    """EfficientAT's front end, for 32 kHz."""

    banks: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.spectrogram = Spectrogram(1024, 800, hop_length=320, power=None, wkwargs={"periodic": False})
        banks, _ = get_mel_banks(128, 1024, 32_000, 0, 15_000, 100, -500, 1)
        self.register_buffer("banks", nn.functional.pad(banks, (0, 1)))

    def forward(self, waves: Tensor) -> Tensor:
        emphasised = waves[:, 1:] - 0.97 * waves[:, :-1]
        return (torch.log((_power(self.spectrogram(emphasised)).mT @ self.banks.T).mT + 1e-5) + 4.5) / 5


def _power(spectrum: Tensor) -> Tensor:
    """Four times as fast as torchaudio's, which takes a root only to square it."""
    squares = torch.view_as_real(spectrum).square()
    return squares[..., 0] + squares[..., 1]
