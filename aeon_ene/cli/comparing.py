"""``aeon-ene compare``."""

import sys
from argparse import Namespace

import pandas as pd
from tqdm import tqdm

from aeon_ene.benchmarking import compare
from aeon_ene.benchmarking.tables import Row, comparable, means


class _Printer:
    """Prints each run as it ends, so that a slow classifier does not hold back the others."""

    def __init__(self) -> None:
        self.title = ""

    def __call__(self, row: Row) -> None:
        title = f"{row['dataset']}, split {row['split']}" if row["split"] else row["dataset"]
        if title != self.title:
            if self.title:
                tqdm.write("")
            tqdm.write(f"{title:<32} {'accuracy':>8} {'fit (s)':>10} {'predict (s)':>12}")
            self.title = title
        if row["error"]:
            outcome = f"failed: {row['error']}"
        else:
            outcome = (
                f"{row['accuracy']:8.4f} {row['fit_seconds']:10.3f} {row['predict_seconds']:12.3f}"
            )
        if row["reused"]:
            outcome += "  (stored)"
        tqdm.write(f"  {row['classifier']:<30} {outcome}")
        sys.stdout.flush()


def _print_means(runs: pd.DataFrame) -> None:
    shared = comparable(runs)
    if shared.empty or len(runs) == runs.classifier.nunique():
        return
    accuracy = means(shared, "accuracy")
    print(f"\nMean accuracy over {len(accuracy)} data set(s) and {shared.split.nunique()} split(s)")
    for label, mean in accuracy.mean().items():
        print(f"  {label:<30} {mean:8.4f}")
    if skipped := [name for name in runs.dataset.unique() if name not in accuracy.index]:
        print(f"These means leave out {', '.join(skipped)}, on which runs failed")


def compare_command(options: Namespace) -> int:
    runs = compare(
        options.datasets,
        options.classifiers,
        data=options.data,
        resamples=options.resamples,
        folds=options.folds,
        fill_gaps=options.fill_gaps,
        output=options.output,
        n_jobs=options.n_jobs,
        device=options.device,
        verbose=not options.quiet,
        on_row=_Printer(),
    )
    _print_means(runs)
    if options.output:
        print(f"\nResults and report.html are in {options.output}")
    return int((runs.error != "").any())
