"""recordings.py project|filter: numpy projects a recording's channels, or filters them by FFT."""

import sys

import numpy as np

random = np.random.default_rng(1)
signals, weights = random.normal(size=(256, 2048)), random.normal(size=(256, 256))


def project():
    return np.tanh(weights @ signals).mean(axis=1)


def band_pass():
    spectra = np.fft.rfft(signals)
    spectra[:, 200:] = 0
    return weights @ np.median(np.abs(np.fft.irfft(spectra)), axis=1)


while True:
    {"project": project, "filter": band_pass}[sys.argv[1]]()
    print(1, flush=True)
