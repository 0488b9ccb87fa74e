# TEMPORARY
from aeon_ene.estimators.estimates import spread  # noqa: F401
from aeon_ene.estimators.sampling import stratified_parts, stratified_sample  # noqa: F401
