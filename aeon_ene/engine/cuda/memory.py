"""Device memory that is reused, and small host arrays sent over together.

An allocation or a copy costs about as much as a small kernel takes, whatever its size. All our
work is on the default stream, so a block may be handed out again as soon as its array is dropped.
"""

from collections import defaultdict
from math import prod
from typing import NamedTuple

import numpy as np
from numba import config, cuda
from numpy.typing import DTypeLike

from aeon_ene.engine.backend import Array
from aeon_ene.engine.data.helpers import round_up

_ALIGNMENT = 256
SLAB_BYTES = 64 << 20  # blocks of up to an eighth of this are cut from one allocation
PARCEL_BYTES = 4 << 20  # likewise for the host arrays that travel together
_MOST_IDLE = 1 << 30  # bytes that are kept for reuse in larger blocks


class _Block(NamedTuple):
    allocation: Array  # of bytes
    offset: int
    size: int


class _Lease:
    """Arrays in a block hold this, and the last of them to go gives the block back."""

    def __init__(self, block: _Block, returned: list[_Block]):
        self.block, self.returned = block, returned

    def __del__(self) -> None:
        self.returned.append(self.block)

    def array(self, offset: int, shape: tuple[int, ...], dtype: DTypeLike) -> Array:
        allocation, start = self.block.allocation, self.block.offset + offset
        if config.ENABLE_CUDASIM:
            array = type(allocation)(np.ndarray(shape, dtype, allocation._ary, start))
            array.lease = self
            return array
        data = allocation.__cuda_array_interface__["data"][0] + start, False
        interface = {"shape": shape, "typestr": np.dtype(dtype).str, "data": data, "version": 2}
        return cuda.from_cuda_array_interface(interface, owner=self)


class Pool:
    """The memory of one GPU. Its methods need that GPU to be current, and one caller at a time."""

    def __init__(self) -> None:
        self._idle: defaultdict[int, list[_Block]] = defaultdict(list)
        self._returned: list[_Block] = []  # a lease can end at any moment, on any thread
        self._slab_rest = _Block(None, 0, 0)
        self.idle_bytes = 0  # in blocks with an allocation of their own
        self._parcel: _Lease | None = None
        self._packed = np.empty(PARCEL_BYTES, np.uint8)
        self._sent = self._filled = 0
        self._constants: dict[tuple, Array] = {}

    def _collect(self) -> None:
        while self._returned:
            block = self._returned.pop()
            if block.size > SLAB_BYTES // 8:
                if self.idle_bytes + block.size > _MOST_IDLE:
                    self._free_idle()
                if block.size > _MOST_IDLE:
                    continue
                self.idle_bytes += block.size
            self._idle[block.size].append(block)

    def _free_idle(self) -> None:
        for size in [size for size in self._idle if size > SLAB_BYTES // 8]:
            del self._idle[size]
        self.idle_bytes = 0

    def _block(self, size: int) -> _Block:
        self._collect()
        if size > SLAB_BYTES // 8:
            size = round_up(size, 1 << size.bit_length() - 3)
            if self._idle[size]:
                self.idle_bytes -= size
                return self._idle[size].pop()
            return _Block(cuda.device_array(size, np.uint8), 0, size)
        size = 1 << (max(size, _ALIGNMENT) - 1).bit_length()
        if self._idle[size]:
            return self._idle[size].pop()
        if self._slab_rest.size < size:
            self._slab_rest = _Block(cuda.device_array(SLAB_BYTES, np.uint8), 0, SLAB_BYTES)
        slab, offset, rest = self._slab_rest
        self._slab_rest = _Block(slab, offset + size, rest - size)
        return _Block(slab, offset, size)

    def empty(self, shape: tuple[int, ...], dtype: DTypeLike) -> Array:
        block = self._block(prod(shape) * np.dtype(dtype).itemsize)
        return _Lease(block, self._returned).array(0, shape, dtype)

    def copy_of(self, array: np.ndarray) -> Array:
        """A small array reaches the device only at the next `send`."""
        if array.nbytes > PARCEL_BYTES // 8:
            copy = self.empty(array.shape, array.dtype)
            copy.copy_to_device(np.require(array, requirements=["C", "W"]))
            return copy
        if self._parcel is None or self._filled + array.nbytes > PARCEL_BYTES:
            self.send()
            self._parcel = _Lease(self._block(PARCEL_BYTES), self._returned)
            self._sent, self._filled, self._constants = 0, 0, {}
        start, self._filled = self._filled, round_up(self._filled + array.nbytes, _ALIGNMENT)
        np.ndarray(array.shape, array.dtype, self._packed, start)[...] = array
        return self._parcel.array(start, array.shape, array.dtype)

    def constant(self, array: np.ndarray) -> Array:
        """Like `copy_of`, for reading only: a small array that is there already is not resent."""
        if array.nbytes > PARCEL_BYTES // 8:
            return self.copy_of(array)
        key = array.shape, array.dtype, array.tobytes()
        if key not in self._constants:
            copy = self.copy_of(array)  # which may begin a new parcel, with no constants
            self._constants[key] = copy
        return self._constants[key]

    def send(self) -> None:
        if self._parcel is not None and self._sent < self._filled:
            waiting = self._packed[self._sent : self._filled]
            self._parcel.array(self._sent, waiting.shape, np.uint8).copy_to_device(waiting)
            self._sent = self._filled
