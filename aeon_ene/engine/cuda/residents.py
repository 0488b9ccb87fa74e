"""Keep a collection on a GPU for as long as the collection lives, if it fits there."""

from copy import copy
from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from aeon_ene.engine.cuda.arrays import Borrowed
from aeon_ene.engine.cuda.device import Gpu
from aeon_ene.engine.data.collection import Collection
from aeon_ene.engine.data.job import Job
from aeon_ene.engine.data.tiles import Tile

_copies: WeakKeyDictionary[Collection, Collection] = WeakKeyDictionary()


def _is_there(series: Collection, gpu: Gpu) -> bool:
    return series in _copies and _copies[series].memory is gpu


def _resident(series: Collection, gpu: Gpu) -> Collection:
    if _is_there(series, gpu):
        return _copies[series]
    if isinstance(series, Borrowed):
        resident = series.take(np.arange(len(series)))
    elif series.on_host:
        resident = copy(series)
        resident.values, resident.memory = gpu.upload(series.values), gpu
    else:
        return series
    _copies[series] = resident
    return resident


def load(gpu: Gpu, job: Job, tile: Tile) -> tuple[Job, Tile]:
    """If a side is too large, only the tile's own series go to the device."""
    missing = [side for side in (job.x, job.y) if not _is_there(side, gpu)]
    if any(8 * side.channels * int(side.lengths.sum()) > gpu.budget() for side in missing):
        job, tile = tile.cut_out(job)
    references = None if job.references is None else _resident(job.y, gpu)
    metric = replace(job.metric, derivative=False)
    return Job(metric, _resident(job.x, gpu), references, job.dtype), tile
