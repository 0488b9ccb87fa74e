"""From the name of a device to a back end. CUDA is imported only when a job may use it."""

import re
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from aeon_ene.engine.backend import Backend
from aeon_ene.engine.cpu.backend import CpuBackend
from aeon_ene.engine.data.collection import Collection
from aeon_ene.engine.data.intake import Cases, collect_on_host, lengths_and_channels, on_device
from aeon_ene.engine.schedule import workers
from aeon_ene.engine.schedule.channels import SummingChannels

if TYPE_CHECKING:
    from aeon_ene.engine.cuda.device import Gpu

_broken: set[int | None] = set()  # GPUs that "auto" has tried in vain


class Device(NamedTuple):
    kind: str  # "cpu", "cuda" or "auto"
    number: int | None = None

    def __str__(self) -> str:
        return self.kind if self.number is None else f"{self.kind}:{self.number}"


CPU = Device("cpu")


def parse_device(device: object) -> Device:
    match = re.fullmatch(r"(cpu|auto)|cuda(?::(\d+))?", device) if isinstance(device, str) else None
    if not match:
        raise ValueError(f"device must be 'cpu', 'cuda', 'cuda:N' or 'auto', got {device!r}")
    return Device(match[1] or "cuda", int(match[2]) if match[2] else None)


def find_gpu(device: Device) -> "Gpu | None":
    """The GPU to run on, or None for the CPU. Call it where the work runs."""
    if device.kind == "cpu":
        return None
    from aeon_ene.engine.cuda.device import NoGpuError, gpu_count, open_gpu

    number, seat = device.number, workers.current_seat()
    if number is None and seat is not None and gpu_count():
        number = seat % gpu_count()
    if device.kind == "cuda":
        return open_gpu(number)
    try:
        return None if number in _broken else open_gpu(number)
    except NoGpuError:
        _broken.add(number)
        return None


def collect(cases: Cases, name: str, gpu: int | None = None) -> Collection:
    """Check the cases. Host arrays are copied; GPU arrays stay on their device, which is `gpu`."""
    if not on_device(cases):
        return collect_on_host(cases, name)
    from aeon_ene.engine.cuda.arrays import collect_on_device

    return collect_on_device(cases, *lengths_and_channels(cases, name), name, gpu)


def backend_on(device: Device, halt: np.ndarray) -> Backend:
    gpu = find_gpu(device)
    if gpu is None:
        return SummingChannels(CpuBackend(halt))
    from aeon_ene.engine.cuda.backend import CudaBackend

    return SummingChannels(CudaBackend(gpu, halt))
