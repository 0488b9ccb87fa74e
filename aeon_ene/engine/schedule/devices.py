"""Choose the back end for a job. CUDA is imported only when a job may use it."""

import re
from typing import Any, NamedTuple

from aeon_ene.engine.data.collection import Collection

# Cells; several seconds of one core, which is what compiling a kernel for the GPU costs.
WORTH_A_GPU = 5e10


class Device(NamedTuple):
    kind: str  # "cpu", "cuda" or "auto"
    number: int | None = None

    def __str__(self) -> str:
        return self.kind if self.number is None else f"{self.kind}:{self.number}"


def parse_device(device: Any) -> Device:
    match = re.fullmatch(r"(cpu|auto)|cuda(?::(\d+))?", device) if isinstance(device, str) else None
    if not match:
        raise ValueError(f"device must be 'cpu', 'cuda', 'cuda:N' or 'auto', got {device!r}")
    return Device(match[1] or "cuda", int(match[2]) if match[2] else None)


def settle_device(device: Any, work: float, *data: Collection) -> Device:
    """The device for a job of `work` cells. Data that is on a GPU is worked on there."""
    wanted = parse_device(device)
    holders = {collection.memory.index for collection in data if not collection.on_host}
    if len(holders) > 1:
        raise ValueError(f"the arrays are on different GPUs, {sorted(holders)}; move them to one")
    if holders:
        return Device("cuda", holders.pop())
    return Device("cpu") if wanted.kind == "auto" and work < WORTH_A_GPU else wanted


def find_gpu(device: Device) -> Any:
    """The `Gpu` to run on, or None for the CPU. Call it where the work runs."""
    if device.kind == "cpu":
        return None
    from aeon_ene.engine.cuda.device import Gpu, available

    return Gpu(device.number) if device.kind == "cuda" or available() else None
