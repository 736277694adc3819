"""Waveforms, spectrograms and lanes on a time axis, drawn with pyqtgraph."""
