"""From text such as ``ENEClassifier(rule='cawpe')`` to a named classifier."""

import ast
import difflib
import re
from collections.abc import Iterable, Mapping
from functools import cache
from itertools import repeat
from typing import Any

from aeon.classification import BaseClassifier
from aeon.utils.discovery import all_estimators

import aeon_ene
from aeon_ene.classification.members import PRESETS, nearest_neighbour
from aeon_ene.measures.catalogue import MEASURES

DEFAULT = (
    *PRESETS["ene2"],
    "ENEClassifier",
    "ENEPlusClassifier",
    "EAIWClassifier",
    "ShapeletEvidenceClassifier",
    "FastElasticEnsemble",
    "ElasticEnsemble",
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
    raise ValueError(
        f"unknown classifier {name!r}" + f"; did you mean {' or '.join(close)}?" * bool(close)
    )


def _build(node: ast.expr) -> Any:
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


def _value(node: ast.expr) -> Any:
    if isinstance(node, ast.Call):
        return _build(node)
    if isinstance(node, ast.List | ast.Tuple):
        return (list if isinstance(node, ast.List) else tuple)(map(_value, node.elts))
    try:
        return ast.literal_eval(node)
    except ValueError:
        raise ValueError(f"{ast.unparse(node)} is not a literal; text needs quotes") from None


def parse_classifier(text: str) -> tuple[str, Any]:
    """The label and the classifier of ``[LABEL=]NAME[(key=value, ...)]``."""
    labelled = re.fullmatch(r"([^=()]+)=(.+)", text, re.S)
    label, call = labelled.groups() if labelled else (text, text)
    try:
        return label.strip(), _build(ast.parse(call.strip(), mode="eval").body)
    except SyntaxError:
        raise ValueError(f"cannot read {text!r}; write Name or Name(key=value, ...)") from None


def named_classifiers(entries: Iterable[Any] | Mapping[str, Any]) -> dict[str, Any]:
    """By label, from texts, classifiers, or a mapping of labels to either."""
    entries = [entries] if isinstance(entries, str | BaseClassifier) else entries
    pairs = entries.items() if isinstance(entries, Mapping) else zip(repeat(None), entries)
    named: dict[str, Any] = {}
    for given, entry in pairs:
        is_text = isinstance(entry, str)
        label, classifier = parse_classifier(entry) if is_text else (repr(entry), entry)
        label = " ".join(str(given or label).removesuffix("()").split())
        if not isinstance(classifier, BaseClassifier):
            raise TypeError(f"{label} is not an aeon classifier")
        if label in named:
            raise ValueError(f"two classifiers have the label {label!r}")
        named[label] = classifier
    if not named:
        raise ValueError("there are no classifiers to compare")
    return named
