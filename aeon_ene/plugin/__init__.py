"""Every touch of aeon's private names. aeon has no plugin interface.

The import hook loads this package in every process that imports aeon, so its modules import
nothing heavy. Only `acceleration` does, and that loads on the first accelerated call.

- `hook` hands each aeon module, as it loads, to `entries`, `listing`, `results` and `switch`.
- `switch` is `accelerate`, and `patches` lists what that replaces.
- `private` lends aeon's private functions to the rest of the package.
"""

from aeon_ene.plugin.hook import attach, attach_to_aeon
from aeon_ene.plugin.lazy import call as _call  # noqa: F401  (stored k-medoids models name it)
from aeon_ene.plugin.registry import ESTIMATORS
from aeon_ene.plugin.results import result_name
from aeon_ene.plugin.switch import accelerate

__all__ = ["ESTIMATORS", "accelerate", "attach", "attach_to_aeon", "result_name"]
