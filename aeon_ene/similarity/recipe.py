"""The members of ENEPlus by name: each a view of the series, and a distance between two views."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from aeon_ene.similarity import standards
from aeon_ene.similarity.batch import Batch
from aeon_ene.similarity.kernels.scanning import Form
from aeon_ene.similarity.shapelets import Shapelets
from aeon_ene.similarity.subsequences import Subsequences
from aeon_ene.similarity.views import Bands, Outline, Peaks, Spectrum, Steps, Summary, even_starts

View = Outline | Steps | Peaks | Summary | Bands | Spectrum | Subsequences | Shapelets
# What a stored model calls each kind of view.
VIEWS: dict[str, type[View]] = {
    "outline": Outline,
    "steps": Steps,
    "peaks": Peaks,
    "summary": Summary,
    "bands": Bands,
    "spectrum": Spectrum,
    "subsequences": Subsequences,
    "shapelets": Shapelets,
}

CODES = "codes"  # ED on bytes; any other distance is one of the engine's measures
_OUTLINE, _STEPS, _PEAKS, _SUMMARY, _BANDS = 32, 256, 16, 22, 64  # the most entries for a channel
_MOST_ENTRIES = 1 << 14  # over all channels


class Design(NamedTuple):
    """How to make a member."""

    # From a sample of the training cases, the channels' weights and a source of randomness.
    view: Callable[[Batch, np.ndarray, np.random.RandomState], View]
    distance: str
    cost_exponent: int = 2  # of ADTW


def _entries(sample: Batch, most: int) -> int:
    return max(min(most, _MOST_ENTRIES // sample.cube.shape[1]), 1)


def _outline(sample: Batch, *_: object, slopes: bool) -> Outline:
    return Outline(even_starts(sample.cube.shape[2], _OUTLINE), slopes)


def _values(sample: Batch, *_: object) -> Outline:
    return Outline(even_starts(sample.cube.shape[2], _entries(sample, _STEPS)), slopes=False)


def _steps(sample: Batch, *_: object) -> Steps:
    return Steps(even_starts(sample.cube.shape[2], _entries(sample, _STEPS)))


def _peaks(sample: Batch, *_: object) -> Peaks:
    return Peaks.of(sample.cube.shape[2], _entries(sample, _PEAKS))


def _summary(sample: Batch, *_: object) -> Summary:
    return Summary(_entries(sample, _SUMMARY))


def _bands(sample: Batch, *_: object) -> Bands:
    return Bands.of(sample.cube.shape[2], _entries(sample, _BANDS))


def _spectrum(sample: Batch, *_: object) -> Spectrum:
    return Spectrum(standards.of_series(sample.cube))


def _subsequences(normalised: bool, differenced: bool) -> Design:
    view = partial(Subsequences.of, normalised=normalised, differenced=differenced)
    return Design(view, "squared")


# name: the form of its shapelets, and the smoothing as a share of their dilation
_SHAPELETS = {
    "pattern": (Form(17, differenced=False, padded=False, centred=True, scaled=True), 1.0),
    "detail": (Form(5, differenced=False, padded=True, centred=True, scaled=False), 0.0),
    "level": (Form(9, differenced=False, padded=True, centred=False, scaled=False), 0.5),
    "slope": (Form(9, differenced=True, padded=True, centred=True, scaled=True), 0.5),
    "bend": (Form(5, differenced=True, padded=True, centred=True, scaled=True), 1.0),
    "texture": (Form(3, differenced=True, padded=True, centred=False, scaled=False), 0.0),
}

DEFAULT: dict[str, Design] = {
    "warped": Design(partial(_outline, slopes=False), "adtw"),
    "warped_slopes": Design(partial(_outline, slopes=True), "adtw", cost_exponent=1),
    "steps": Design(_steps, CODES),
    "bands": Design(_bands, CODES),
    **{
        f"{name}_{pooling}": Design(
            partial(Shapelets.of, form=form, smoothing=smoothing, extremes=pooling == "extremes"),
            CODES,
        )
        for name, (form, smoothing) in _SHAPELETS.items()
        for pooling in ("extremes", "matches")
    },
}
# A seed is drawn for each of these, so one more would change every fit's later draws.
SEEDED: dict[str, Design] = {
    **DEFAULT,
    "values": Design(_values, CODES),
    "peaks": Design(_peaks, CODES),
    "spectrum": Design(_spectrum, "squared"),
    "subsequences": _subsequences(normalised=False, differenced=False),
    "shapes": _subsequences(normalised=True, differenced=False),
    "slope_shapes": _subsequences(normalised=True, differenced=True),
}
RECIPE: dict[str, Design] = {**SEEDED, "summary": Design(_summary, CODES)}
