"""A weight for each channel, so that those that say nothing of the targets count for little."""

import numpy as np
from scipy.stats import rankdata

from aeon_ene.similarity.batch import Batch
from aeon_ene.similarity.supervision import Supervision
from aeon_ene.similarity.views import Bands, Outline, even_starts

_ENTRIES = 16  # in each summary of a channel
# In standard errors of the evidence: what noise reaches, the least that is trusted, and plenty.
_CHANCE, _TRUSTED, _PLENTY = 3.0, 5.0, 12.0
_SPARE = 0.05  # the share of the weight that channels without evidence keep between them


def _summaries(sample: Batch) -> list[np.ndarray]:
    """Of each channel: its course, its frequencies, and the distribution of values and of steps."""
    length = sample.cube.shape[2]
    ranks = np.rint(np.linspace(0, length - 1, _ENTRIES // 2)).astype(int)
    steps = np.diff(sample.cube, prepend=sample.cube[..., :1])
    quantiles = [np.sort(values)[..., ranks] for values in (sample.cube, steps)]
    course, frequencies = Outline(even_starts(length, _ENTRIES), False), Bands.of(length, _ENTRIES)
    return [course(sample), frequencies(sample), np.concatenate(quantiles, axis=2)]


def _centred_ranks(values: np.ndarray) -> np.ndarray:
    return (rankdata(values, axis=0) - (len(values) + 1) / 2).astype(np.float32) / len(values)


def _evidence(summary: np.ndarray, agreement: np.ndarray) -> float:
    """How far pairs that are alike in `summary` also agree in their targets, in standard errors."""
    terms = (summary @ summary.T * agreement).ravel()
    return float(terms.sum() / (np.sqrt(2 * terms @ terms) + 1e-30))


def channel_weights(sample: Batch, known: Supervision) -> np.ndarray:
    """From 0 to 1. They are all 1 unless some channel clearly says something of the targets."""
    count = sample.cube.shape[1]
    if count == 1 or not known.targets.size:
        return np.ones(count)
    targets = _centred_ranks(known.targets)
    agreement = targets @ targets.T * (known.groups[:, None] != known.groups)
    summaries = [_centred_ranks(summary.astype(np.float32)) for summary in _summaries(sample)]
    evidence = np.array(
        [
            max(_evidence(summary[:, c].copy(), agreement) for summary in summaries)
            for c in range(count)
        ]
    )
    if evidence.max() < _TRUSTED:
        return np.ones(count)
    weights = np.clip((evidence - _CHANCE) / (min(evidence.max(), _PLENTY) - _CHANCE), 0, 1) ** 2
    return np.maximum(weights, _SPARE * min(weights.sum() / count, 1))
