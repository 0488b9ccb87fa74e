"""``aeon-ene evaluate``, ``fit`` and ``predict``.

Results go to standard output, and the account of what was read goes to standard error.
"""

import os
import pickle
import re
import sys
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from aeon.classification import BaseClassifier

from aeon_ene.benchmarking.classifiers import fitted, named_classifiers, prepared
from aeon_ene.benchmarking.evaluation import cross_validate, held_out_parts, validation_units
from aeon_ene.benchmarking.scores import Predictions, class_probabilities
from aeon_ene.datasets.series import Series
from aeon_ene.datasets.tables import Table, TableReading, read_columns, with_further_samples
from aeon_ene.datasets.text import listed
from aeon_ene.datasets.writing import as_cell, write_whole
from aeon_ene.engine import Runtime, progress_bar, showing_progress
from aeon_ene.estimators.base import pass_runtime
from aeon_ene.measures.checks import integer
from aeon_ene.transformations.gaps import GapFiller


def _note(text: str) -> None:
    print(text, file=sys.stderr)


def _read(path: Path, table_options: dict[str, Any], whole_rows: bool = False) -> TableReading:
    """Read a table and say what it held. An error names options as the command line spells them.

    With `whole_rows`, the series of a wide table may go on past the columns that are named.
    """
    try:
        reading = read_columns(path, **table_options)
        if whole_rows:
            columns = with_further_samples(reading.used, reading.left_out)
            if columns != reading.used:
                table_options = table_options | {"channels": columns}
                reading = read_columns(path, **table_options)
    except ValueError as error:
        keyword = r"(?<=set )(?:decimal|in_order|time_format)\b|(?<=under )ignore\b"
        raise ValueError(
            re.sub(keyword, lambda m: f"--{m[0].replace('_', '-')}", str(error))
        ) from None
    table = reading.table
    lengths = [case.shape[1] for case in table.X]
    span = f"{min(lengths)} to {max(lengths)}" if min(lengths) < max(lengths) else lengths[0]
    _note(f"Read {len(lengths)} recordings of {span} time points from {listed(reading.used)}")
    if reading.left_out:
        _note(f"Not read as channels: {listed(reading.left_out)}")
    if reading.jumps:
        _note(
            f"Time jumps by twice its step at {reading.jumps} place(s). Rows are taken as "
            "evenly spaced; a lost row is filled only if it is there with empty values"
        )
    return reading


def _filled(table: Table) -> Series:
    """The series with no NaN left. It says how many there were."""
    missing = np.array([np.isnan(case).sum() for case in table.X])
    if not missing.any():
        return table.X
    for index in np.flatnonzero(missing):
        empty = np.isnan(table.X[index]).all(axis=1)
        if empty.any():
            raise ValueError(
                f"recording {str(table.ids[index])!r} has no value in the column "
                f"{table.channels[empty.argmax()]!r}, so there is nothing to fill its gaps from"
            )
    X = GapFiller().fit_transform(table.X)
    trimmed = np.array([before.size - after.size for before, after in zip(table.X, X)])
    for verb, counts in ("Filled", missing - trimmed), ("Trimmed", trimmed):
        if counts.any():
            _note(f"{verb} {counts.sum()} missing value(s) in {(counts > 0).sum()} recording(s)")
    return X


def _check_target(target: Path, *inputs: Path) -> None:
    """Before the work, which would be lost if its result could not be written."""
    if target.is_dir():
        raise ValueError(f"{target} is a folder; name a file to write")
    if target.exists() and any(path.exists() and target.samefile(path) for path in inputs):
        raise ValueError(f"{target} is an input of this command; name another file to write")
    nearest = next(folder for folder in target.absolute().parents if folder.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):
        raise ValueError(f"cannot write {target}, as {nearest} is not a folder open to writing")


def _runtime(options: Namespace) -> Runtime:
    runtime = Runtime(options.device or "cpu", 1 if options.n_jobs is None else options.n_jobs)
    runtime.check()
    return runtime


def _classifier(options: Namespace) -> tuple[str, BaseClassifier]:
    _runtime(options)
    ((name, classifier),) = named_classifiers(options.classifier).items()
    return name, prepared(classifier, 0, options.n_jobs, options.device)


def _training_data(options: Namespace) -> tuple[TableReading, Series, np.ndarray]:
    if options.id is None and (options.time or options.in_order):
        raise ValueError("name the column that tells the recordings apart with --id")
    names = "id time label group channels ignore in_order time_format decimal".split()
    reading = _read(options.table, {name: getattr(options, name) for name in names})
    y = np.asarray(reading.table.y)
    if len(np.unique(y)) < 2:
        raise ValueError(f"every recording has the label {str(y[0])!r}; two classes are needed")
    return reading, _filled(reading.table), y


def _print_scores(scores: Predictions) -> None:
    print(f"\naccuracy           {scores.accuracy:.4f}")
    print(f"balanced accuracy  {scores.balanced_accuracy:.4f}")
    print(f"log loss           {scores.log_loss:.4f}\n")
    # A label may hold a line break, or a terminal's control codes.
    names = [name if name.isprintable() else repr(name) for name in scores.classes]
    confusion = pd.DataFrame(scores.confusion, names, names)
    recalls = pd.DataFrame({"recordings": confusion.sum(axis=1), "recall": scores.recalls})
    print(recalls.to_string(float_format="{:.4f}".format))
    print("\nConfusion matrix: a row for each true class, a column for each predicted one")
    print(confusion.to_string())


def evaluate(options: Namespace) -> None:
    folds = integer("--folds", options.folds, 2)
    name, classifier = _classifier(options)
    reading, X, y = _training_data(options)
    groups = reading.table.groups
    parts = held_out_parts(y, validation_units(X, y, groups), folds)
    steps: Iterable[np.ndarray] = parts
    if not options.quiet:
        steps = progress_bar(parts, "folds", len(parts))
    scores = cross_validate(classifier, X, y, groups, steps)
    unit = "recording" if groups is None else options.group
    print(f"{name}, {len(parts)}-fold cross-validation by {unit}")
    _print_scores(scores)


def fit(options: Namespace) -> None:
    _check_target(options.model, options.table)
    name, classifier = _classifier(options)
    reading, X, y = _training_data(options)
    with showing_progress(None if options.quiet or not sys.stderr.isatty() else "fitting"):
        model = fitted(classifier, X, y, reading.table.groups)
    model.table_options_ = {
        "id": options.id,
        "time": options.time,
        "in_order": options.in_order,
        "channels": reading.used,
    }
    if not (options.time or options.in_order or options.channels):
        with_ignored = with_further_samples(reading.used, options.ignore or [])
        model.reads_whole_rows_ = with_ignored == reading.used
    write_whole(options.model, pickle.dumps(model))
    print(f"Wrote {options.model}: {name}, with the classes {listed(model.classes_)}")


def _load_model(path: Path) -> BaseClassifier:
    refusal = f"{path} is not a whole model file from 'aeon-ene fit'"
    with path.open("rb") as file:
        # A pickle of a binary protocol starts so. Text, such as a table, is never unpickled.
        if file.peek(1)[:1] != pickle.PROTO:
            raise ValueError(f"{refusal}; the model comes first, and then the table")
        try:
            model = pickle.load(file)
        except Exception as error:  # a damaged pickle can raise anything
            raise ValueError(f"{refusal}: {error}") from None
    if not hasattr(model, "table_options_"):
        raise ValueError(f"{refusal}: it does not say which columns to read")
    return model


def _prediction_table(model: BaseClassifier, X: Series, ids: np.ndarray) -> pd.DataFrame:
    probabilities = class_probabilities(model, X, model.classes_)
    columns = [
        pd.Series(ids, name=model.table_options_["id"] or "id").map(as_cell),
        pd.Series(model.classes_[probabilities.argmax(axis=1)], name="prediction").map(as_cell),
        pd.DataFrame(probabilities, columns=model.classes_).add_prefix("probability_"),
    ]
    if hasattr(model, "novelty"):
        columns.append(pd.Series(model.novelty(X), name="novelty"))
    return pd.concat(columns, axis=1).rename(columns=as_cell)


def predict(options: Namespace) -> None:
    if options.output:
        _check_target(options.output, options.model, options.table)
    runtime = _runtime(options)
    model = pass_runtime(runtime, _load_model(options.model))
    spelling = {"time_format": options.time_format, "decimal": options.decimal}
    whole_rows = getattr(model, "reads_whole_rows_", False)
    reading = _read(options.table, model.table_options_ | spelling, whole_rows)
    X = _filled(reading.table)
    with showing_progress(None if options.quiet or not sys.stderr.isatty() else "predicting"):
        table = _prediction_table(model, X, reading.table.ids)
    text = table.to_csv(index=False, lineterminator="\n")
    if options.output:
        write_whole(options.output, text)
        print(f"Wrote {len(table)} prediction(s) to {options.output}")
    else:
        sys.stdout.write(text)


COMMANDS = {"evaluate": evaluate, "fit": fit, "predict": predict}
