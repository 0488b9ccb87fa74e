"""Refuse work whose result would not fit in memory."""


class TooLargeError(MemoryError, ValueError):
    """A result would not fit in memory."""


def require_memory(size: float, what: str, alternative: str) -> None:
    """Refuse `size` bytes now, in place of failing or swapping after the work is done."""
    if size > 1e8:
        from psutil import virtual_memory

        if size > (free := virtual_memory().available):
            raise TooLargeError(
                f"{what} needs {size / 1e9:,.1f} GB, but {free / 1e9:,.1f} GB of memory is "
                f"available; {alternative}"
            )
