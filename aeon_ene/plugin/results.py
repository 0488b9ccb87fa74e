"""Result files of our own, for aeon's loaders."""

import os
from functools import wraps
from types import ModuleType


def result_name(label: str) -> str | None:
    """The name under which aeon looks for the results of `label`, if it knows the label."""
    from aeon.benchmarking.results_loaders import estimator_alias

    try:
        return str(estimator_alias(label))
    except ValueError:
        return None


def accept_local_results(loaders: ModuleType) -> None:
    """aeon's loaders refuse a name that they do not list. Let them take one whose file exists."""
    load = getattr(loaders._load_to_dict, "__wrapped__", loaders._load_to_dict)

    @wraps(load)
    def load_to_dict(path: str, estimators: list[str], **options: object) -> object:
        for name in estimators:
            if not result_name(name) and os.path.isfile(f"{path}{name}{options['file_suffix']}"):
                loaders.NAME_ALIASES[name] = []
        return load(path, estimators, **options)

    vars(loaders).update(_load_to_dict=load_to_dict)
