"""How wide a block of lanes is on this processor."""

from numba.core.registry import cpu_target

_FEATURES = cpu_target.target_context.codegen().magic_tuple()[2]

# Two registers on x86, so that a strip of four rows has eight independent chains in flight.
VECTOR_BYTES = 128 if "+avx512f" in _FEATURES else 64
STRIP_ROWS = 4
