"""A weight for each channel, so that those that carry nothing count for little."""

import numpy as np
from scipy.stats import rankdata

from aeon_ene.similarity.batch import Batch
from aeon_ene.similarity.supervision import Supervision
from aeon_ene.similarity.views import Bands, Outline, Steps, even_starts

_ENTRIES = 16  # in each summary of a channel
_SPARE = 0.1  # the share of the weight that channels without evidence keep between them
_FEW_CHANNELS = 32
# The rest are in standard errors. A channel's weight grows with its evidence from _CHANCE to
# _PLENTY. The best channel's evidence, from _DOUBTFUL to _SURE, says how far the others may fall.
_CHANCE, _PLENTY = 3.0, 12.0
_DOUBTFUL, _SURE = 4.0, 8.0


def _summaries(sample: Batch) -> list[np.ndarray]:
    """Of each channel: its course, steps and frequencies, and quantiles of values and steps."""
    length = sample.cube.shape[2]
    ranks = np.rint(np.linspace(0, length - 1, _ENTRIES // 2)).astype(int)
    steps = np.diff(sample.cube, prepend=sample.cube[..., :1])
    quantiles = [np.sort(values)[..., ranks] for values in (sample.cube, steps)]
    views = (
        Outline(even_starts(length, _ENTRIES), slopes=False),
        Steps(even_starts(length, 2 * _ENTRIES)),
        Bands.of(length, _ENTRIES),
    )
    return [*(view(sample) for view in views), np.concatenate(quantiles, axis=2)]


def _centred_ranks(values: np.ndarray) -> np.ndarray:
    ranks = rankdata(values.astype(np.float32), axis=0)  # so that rounding errors are ties
    return (ranks - (len(values) + 1) / 2) / len(values)


def _evidence(sample: Batch, known: Supervision) -> np.ndarray:
    """For each channel, how clearly cases that are alike in it also agree in their targets.

    This is a correlation over the pairs of cases from different groups, in standard errors.
    """
    evidence = np.zeros(sample.cube.shape[1])
    pairs = np.flatnonzero(known.groups[:, None] < known.groups)
    if not known.targets.size or not pairs.size:
        return evidence

    def likeness(ranks: np.ndarray) -> np.ndarray:
        products = (ranks @ ranks.T).take(pairs)
        products -= products.mean()
        return products / (np.linalg.norm(products) + 1e-9)

    agreement = likeness(_centred_ranks(known.targets)) * np.sqrt(len(pairs))
    for summary in _summaries(sample):
        by_channel = np.ascontiguousarray(_centred_ranks(summary).transpose(1, 0, 2))
        evidence = np.maximum(evidence, [likeness(ranks) @ agreement for ranks in by_channel])
    return evidence


def _is_white_noise(values: np.ndarray) -> np.ndarray:
    """Whether neither a channel's values nor their sizes correlate with the next two."""
    white = np.ones(len(values), bool)
    for series in values, np.abs(values):
        centred = series - series.mean(axis=1, keepdims=True)
        error = np.einsum("ct,ct->c", centred, centred) / np.sqrt(values.shape[1])
        for lag in 1, 2:
            products = np.einsum("ct,ct->c", centred[:, lag:], centred[:, :-lag])
            white &= np.abs(products) <= _DOUBTFUL * error
    return white


def channel_weights(sample: Batch, known: Supervision) -> np.ndarray:
    """From 0 to 1. A channel loses weight only if another is clearly better."""
    count = sample.cube.shape[1]
    if count == 1:
        return np.ones(1)
    # The luckiest of many channels gains about a standard error for each factor of e in number.
    evidence = _evidence(sample, known) - max(np.log(count / _FEW_CHANNELS), 0)
    best = np.clip(evidence.max(), _DOUBTFUL, _PLENTY)
    earned = np.clip((evidence - _CHANCE) / (best - _CHANCE), 0, 1) ** 2
    least = _SPARE * max(earned.sum(), 1) / count
    weights = np.maximum(earned, least ** min((best - _DOUBTFUL) / (_SURE - _DOUBTFUL), 1))
    # A few cases seldom give evidence, but white noise shows without any.
    weights[_is_white_noise(sample.values) & (evidence < _DOUBTFUL + 1)] = least
    return weights / weights.max()
