"""One run's result, and its file in the format of tsml-eval.

Line 1 names the run; line 2 is JSON with the format version, everything that identifies the
run, and the class labels; line 3 has the accuracy and the times in milliseconds. Each further
line is a test case: its class and its prediction, as indices of the labels, and the probabilities.
"""

import hashlib
import json
import re
import warnings
from collections.abc import Iterator, Set
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

import numpy as np

from aeon_ene.benchmarking.scores import Predictions
from aeon_ene.datasets.writing import write_whole

FORMAT_VERSION = 1


# All that a result depends on: two names, two hashes, and the versions that decide it.
Identity = TypedDict(
    "Identity", {"class": str, "parameters": str, "data": str, "versions": dict[str, str]}
)
RunKey = tuple[str, str, int]  # classifier, data set, split


class Details(TypedDict):
    """What else is worth keeping."""

    parameters: dict[str, str]
    versions: dict[str, str]
    test_cases: int


@dataclass(frozen=True, eq=False)
class Result(Predictions):
    classifier: str
    dataset: str
    split: int
    identity: Identity
    details: Details
    fit_seconds: float
    predict_seconds: float


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def file_name(name: str) -> str:
    """A name as one harmless part of a path and one CSV field; different names stay different."""
    plain = re.sub(r"[^A-Za-z0-9_-]+", "_", name).strip("_-")[:60]
    return name if plain == name else f"{plain or 'x'}-{digest(name)}"


def _render(result: Result) -> str:
    record = {
        name: getattr(result, name)
        for name in ("classifier", "dataset", "identity", "details", "classes")
    }
    times = f"{result.fit_seconds * 1000},{result.predict_seconds * 1000}"
    cases = zip(result.truth, result.predicted, result.probabilities.tolist(), strict=True)
    lines = [
        f"{file_name(result.dataset)},{file_name(result.classifier)},TEST,{result.split},MILLISECONDS,aeon-ene",
        # An escaped comma keeps the line one cell, so a spreadsheet finds no formula in a label.
        re.sub(
            r'"(?:[^"\\]|\\.)*"',
            lambda string: string[0].replace(",", r"\u002c").replace(";", r"\u003b"),
            json.dumps({"format": FORMAT_VERSION, **record}),
        ),
        f"{result.accuracy},{times},-1,-1,{len(result.classes)},,-1,-1",
        *(f"{truth},{guess},,{','.join(map(repr, row))}" for truth, guess, row in cases),
    ]
    return "\n".join(lines) + "\n"


def read_result(path: Path) -> Result:
    """Raises ValueError for a file that this package did not write, or that is not whole."""
    try:
        title, record, summary, *lines = path.read_text("utf-8").splitlines()
        fields = json.loads(record)
        if (version := fields.pop("format")) > FORMAT_VERSION:
            raise ValueError(f"its format is {version}; upgrade aeon-ene")
        cases = np.array([line.replace(",,", ",").split(",") for line in lines], float)
        if cases.shape != (fields["details"]["test_cases"], 2 + len(fields["classes"])):
            raise ValueError("some of its cases are missing")
        fit, predict = (float(time) / 1000 for time in summary.split(",")[1:3])
        truth, predicted = cases[:, :2].T.astype(int)
        arrays = {"truth": truth, "predicted": predicted, "probabilities": cases[:, 2:]}
        split = int(title.split(",")[3])
        return Result(split=split, fit_seconds=fit, predict_seconds=predict, **arrays, **fields)
    except (ValueError, KeyError, IndexError, TypeError, AttributeError) as error:
        raise ValueError(f"{path} is not a result of aeon-ene: {error}") from None


class ResultFolder:
    """Results at ``CLASSIFIER/Predictions/DATASET/testResampleN.csv``, as tsml-eval expects.

    A file that another run's result displaces is kept beside it under a name with its hash, and
    is found there if that run is asked for again.
    """

    def __init__(self, root: Path):
        self.root = root

    def _path(self, classifier: str, dataset: str, split: int) -> Path:
        folder = self.root / file_name(classifier) / "Predictions" / file_name(dataset)
        return folder / f"testResample{split}.csv"

    def find(self, classifier: str, dataset: str, split: int, identity: Identity) -> Result | None:
        path = self._path(classifier, dataset, split)
        for candidate in [path, *sorted(path.parent.glob(f"{path.name}.*.old"))]:
            try:
                result = read_result(candidate)
            except (FileNotFoundError, ValueError):
                continue
            if result.identity == identity:
                if candidate != path:
                    self.store(result)
                return result
        return None

    def store(self, result: Result) -> None:
        path = self._path(result.classifier, result.dataset, result.split)
        if path.exists():
            # Another first split may begin another experiment, such as folds after resamples.
            displaced = [path]
            if result.split == 0:
                displaced = list(path.parent.glob("testResample*.csv"))
            for old in displaced:
                mark = hashlib.sha256(old.read_bytes()).hexdigest()[:10]
                old.replace(old.with_name(f"{old.name}.{mark}.old"))
        write_whole(path, _render(result))

    def results_but(self, known: Set[RunKey]) -> Iterator[Result]:
        """Every other result in the folder."""
        paths = set(self.root.glob("*/Predictions/*/testResample*.csv"))
        for path in sorted(paths - {self._path(*key) for key in known}):
            try:
                yield read_result(path)
            except ValueError as error:
                warnings.warn(f"left out of the tables: {error}", stacklevel=2)
