"""One run's result, and its file in the format of tsml-eval.

Line 1 names the run; line 2 is JSON with the format version, everything that identifies the
run, and the class labels; line 3 has the accuracy and the times in milliseconds. Each further
line is a test case: its class and its prediction, as indices of the labels, and the probabilities.
"""

import hashlib
import json
import os
import re
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Result:
    """`identity` holds all that the result depends on, and `details` what else is worth keeping."""

    classifier: str
    dataset: str
    split: int
    identity: dict[str, Any]
    details: dict[str, Any]
    classes: list[str]
    truth: np.ndarray
    predicted: np.ndarray
    probabilities: np.ndarray
    fit_seconds: float
    predict_seconds: float

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.truth == self.predicted))


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def file_name(name: str) -> str:
    """A name as one harmless part of a path and one CSV field; different names stay different."""
    plain = re.sub(r"[^A-Za-z0-9_-]+", "_", name).strip("_-")[:60]
    return name if plain == name else f"{plain or 'x'}-{digest(name)}"


def write_whole(path: Path, text: str) -> None:
    """Readers see the old file or the new one, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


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

    def find(self, classifier: str, dataset: str, split: int, identity: Any) -> Result | None:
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
            mark = hashlib.sha256(path.read_bytes()).hexdigest()[:10]
            path.replace(path.with_name(f"{path.name}.{mark}.old"))
        write_whole(path, _render(result))
