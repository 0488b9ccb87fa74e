"""The view of a series by its distances to shapelets: subsequences cut from training cases."""

from typing import NamedTuple

import numpy as np

from aeon_ene.engine import Runtime
from aeon_ene.similarity.batch import Batch
from aeon_ene.similarity.kernels import scanning
from aeon_ene.similarity.kernels.scanning import BANK, LANES, MOST_CHANNELS, Form

_DILATIONS = 8
_ENTRIES = 64  # of a profile for each dilation, on one channel
_MOST_GROWTH = 3  # of that number with the channels


def _banks(
    length: int,
    width: int,
    smoothing: float,
    count: int,
    channels: np.ndarray,
    random: np.random.RandomState,
) -> np.ndarray:
    """Banks for about `count` shapelets at each dilation, up to two thirds of the series."""
    widest = max((length - 1) / (width - 1) / 1.5, 1)
    dilations = np.rint(widest ** np.linspace(0, 1, _DILATIONS)).astype(int)
    if len(channels) == 1:
        dilations, repeats = np.unique(dilations, return_counts=True)
        banks = np.zeros(len(dilations), BANK)
        banks["count"], banks["used"] = count * repeats, 1
    else:
        growth = min(np.sqrt(channels.sum()), _MOST_GROWTH)
        dilations = dilations.repeat(round(growth * count / LANES))
        banks = np.zeros(len(dilations), BANK)
        shape = len(banks), MOST_CHANNELS
        banks["count"], banks["used"] = LANES, random.randint(MOST_CHANNELS, size=len(banks)) + 1
        banks["channels"] = random.choice(len(channels), shape, p=channels / channels.sum())
        for bank in banks:
            distinct = np.unique(bank["channels"][: bank["used"]])
            bank["used"], bank["channels"][: len(distinct)] = len(distinct), distinct
    banks["box"] = np.maximum(dilations * smoothing, 1)
    # Windows that lie closer than this differ little once the series is smoothed.
    banks["step"] = np.maximum(dilations // 4, 1) if smoothing else 1
    banks["spacing"] = np.rint(dilations / banks["step"])
    return banks


class Shapelets(NamedTuple):
    """For each shapelet, its least and greatest distance to a window, or else how well it matches.

    The arrays are those of `scanning.scan`.
    """

    form: Form
    extremes: bool
    banks: np.ndarray
    weights: np.ndarray
    offsets: np.ndarray

    @classmethod
    def of(
        cls,
        sample: Batch,
        channels: np.ndarray,
        random: np.random.RandomState,
        form: Form,
        smoothing: float,
        extremes: bool,
    ) -> "Shapelets":
        """Cut shapelets from `sample`, which is first averaged over `smoothing` × the dilation."""
        length = sample.cube.shape[2]
        form = form._replace(width=max(min(form.width, length // 2), 2))
        count = _ENTRIES // 2 if extremes else _ENTRIES
        banks = _banks(length, form.width, smoothing, count, channels, random)
        blocks = banks["count"].sum() // LANES
        weights = np.zeros((blocks, form.width * banks["used"].max(), LANES), np.float32)
        offsets = np.zeros((blocks, LANES), np.float32)
        chances = random.uniform(size=(offsets.size, 3))
        scanning.draw(sample.values, sample.edges, form, banks, chances, extremes, weights, offsets)
        return cls(form, extremes, banks, weights, offsets)

    def __call__(self, batch: Batch) -> np.ndarray:
        shapelets = self.form, self.banks, self.weights, self.offsets, self.extremes
        profiles = scanning.scan(batch.values, batch.edges, *shapelets, Runtime().halt)
        return profiles.reshape(len(profiles), 1, -1)
