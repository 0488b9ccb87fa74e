"""From text such as ``ENEClassifier(rule='cawpe')`` to a named classifier."""

import ast
import difflib
import re
from collections.abc import Iterable, Mapping
from functools import cache
from inspect import signature
from itertools import repeat
from typing import TypeAlias

import numpy as np
from aeon.classification import BaseClassifier
from aeon.utils.discovery import all_estimators
from sklearn.base import clone

import aeon_ene
from aeon_ene.classification.ene import PRESETS, nearest_neighbour
from aeon_ene.datasets.series import Series
from aeon_ene.measures.catalogue import MEASURES

Entry: TypeAlias = str | BaseClassifier
Entries: TypeAlias = Entry | Iterable[Entry] | Mapping[str, Entry]

SLOW_DEFAULT = "ElasticEnsemble"
DEFAULT = (
    *PRESETS["ene2"],
    "ENEClassifier",
    "ENEPlusClassifier",
    "EAIWClassifier",
    "ShapeletEvidenceClassifier",
    "FastElasticEnsemble",
    SLOW_DEFAULT,
)


@cache
def _registry() -> dict[str, type]:
    return dict(all_estimators("classifier"))


def _class_named(name: str) -> type:
    if name in aeon_ene.__all__:  # without the second that it takes to list all of aeon
        return getattr(aeon_ene, name)
    for known in name, f"{name}Classifier":
        if known in _registry():
            return _registry()[known]
    close = difflib.get_close_matches(name, [*_registry(), *MEASURES], 3, 0.5)
    hint = f"; did you mean {' or '.join(close)}?" if close else ""
    raise ValueError(f"unknown classifier {name!r}{hint}")


def _build(node: ast.expr) -> BaseClassifier:
    """Only literals, and calls of classifiers with keyword arguments, are evaluated."""
    match node:
        case ast.Name(id=name) if name == "cdtw" or name in MEASURES:
            return nearest_neighbour(name)
        case ast.Name(id=name):
            return _class_named(name)()
        case ast.Call(func=ast.Name(id=name), args=[], keywords=keywords):
            params = {str(keyword.arg): _value(keyword.value) for keyword in keywords}
            if name == "cdtw" or name in MEASURES:
                knn = nearest_neighbour(name)
                return knn.set_params(distance_params={**(knn.distance_params or {}), **params})
            return _class_named(name)(**params)
    raise ValueError(f"expected Name or Name(key=value, ...), got {ast.unparse(node)!r}")


def _value(node: ast.expr) -> object:
    if isinstance(node, ast.Call):
        return _build(node)
    if isinstance(node, ast.List):
        return list(map(_value, node.elts))
    if isinstance(node, ast.Tuple):
        return tuple(map(_value, node.elts))
    try:
        return ast.literal_eval(node)
    except ValueError:
        raise ValueError(f"{ast.unparse(node)} is not a literal; text needs quotes") from None


def parse_classifier(text: str) -> tuple[str, BaseClassifier]:
    """The label and the classifier of ``[LABEL=]NAME[(key=value, ...)]``."""
    labelled = re.fullmatch(r"([^=()]+)=(.+)", text, re.S)
    label, call = labelled.groups() if labelled else (text, text)
    try:
        return label.strip(), _build(ast.parse(call.strip(), mode="eval").body)
    except SyntaxError:
        raise ValueError(f"cannot read {text!r}; write Name or Name(key=value, ...)") from None


def named_classifiers(entries: Entries) -> dict[str, BaseClassifier]:
    """By label, from texts, classifiers, or a mapping of labels to either."""
    entries = [entries] if isinstance(entries, str | BaseClassifier) else entries
    pairs = entries.items() if isinstance(entries, Mapping) else zip(repeat(None), entries)
    named: dict[str, BaseClassifier] = {}
    for given, entry in pairs:
        if isinstance(entry, str):
            label, classifier = parse_classifier(entry)
        else:
            label, classifier = repr(entry), entry
        label = " ".join(str(given or label).removesuffix("()").split())
        if not isinstance(classifier, BaseClassifier):
            raise TypeError(f"{label} is not an aeon classifier")
        if label in named:
            raise ValueError(f"two classifiers have the label {label!r}")
        named[label] = classifier
    if not named:
        raise ValueError("there are no classifiers to compare")
    return named


def prepared(
    classifier: BaseClassifier, seed: int, n_jobs: int | None, device: str | None
) -> BaseClassifier:
    """A copy that has `seed` wherever it had none, and the threads and device if it takes them."""
    copy = clone(classifier)
    params = copy.get_params()
    changes: dict[str, object] = {
        name: seed
        for name, value in params.items()
        if name.split("__")[-1] == "random_state" and value is None
    }
    for name, value in ("n_jobs", n_jobs), ("device", device):
        if value is not None and name in params:
            changes[name] = value
    return copy.set_params(**changes)


def fitted(
    classifier: BaseClassifier, X: Series, y: np.ndarray, groups: np.ndarray | None
) -> BaseClassifier:
    """A fitted copy, which is told of the groups if it takes them and there are several."""
    several = groups is not None and len(np.unique(groups)) > 1
    if several and "groups" in signature(classifier.fit).parameters:
        return clone(classifier).fit(X, y, groups=groups)
    return clone(classifier).fit(X, y)
