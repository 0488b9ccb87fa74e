"""The ``aeon-ene`` command."""

import argparse
import sys
import warnings
from collections.abc import Sequence
from typing import Any

from aeon_ene import __version__

_EXAMPLES = """examples:
  aeon-ene compare
  aeon-ene compare GunPoint ArrowHead -c ENEPlusClassifier -c FastElasticEnsemble
  aeon-ene compare --data UCRArchive_2018 -c "ENEClassifier(rule='cawpe')" -c "msm(c=0.5)" \\
      -c "Rocket=RocketClassifier(n_kernels=2000)" --resamples 5 --output results
"""


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="aeon-ene", description="Fast distance-based time series classification."
    )
    parser.add_argument("--version", action="version", version=__version__)
    compare = parser.add_subparsers(dest="command", required=True).add_parser(
        "compare",
        help="fit and score classifiers on data sets",
        description="Print the accuracy, fit time and predict time of classifiers on data sets.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    option = compare.add_argument
    option(
        "datasets",
        nargs="*",
        metavar="DATASET",
        help="a name or a folder (default: all in --data, or the bundled UnitTest)",
    )
    option(
        "--data", metavar="DIR", help="the folder with NAME_TRAIN and NAME_TEST files, .ts or .tsv"
    )
    option(
        "-c",
        "--classifier",
        action="append",
        dest="classifiers",
        metavar="[LABEL=]NAME[(KEY=VALUE, ...)]",
        help="any classifier in aeon's registry, or a distance for 1-NN; repeat it for several "
        "(default: ENE, its members, our other ensembles and aeon's slow ElasticEnsemble)",
    )
    splits = compare.add_mutually_exclusive_group().add_argument
    splits(
        "--resamples",
        type=int,
        default=1,
        metavar="N",
        help="the default split and N - 1 seeded resamples",
    )
    splits("--folds", type=int, metavar="K", help="K-fold cross-validation; the ENE paper uses 10")
    option("--output", metavar="DIR", help="store results and a report here, and resume from them")
    option("--n-jobs", type=int, metavar="N", help="threads; -1 uses every core (default: 1)")
    option("--device", help="cpu (default), cuda, cuda:N or auto")
    option("--quiet", action="store_true", help="show no progress bar")
    return parser


class _Printer:
    """Prints each run as it ends, so that a slow classifier does not hold back the others."""

    def __init__(self) -> None:
        self.heading: Any = None

    def __call__(self, row: dict[str, Any]) -> None:
        from tqdm import tqdm

        if self.heading != (heading := (row["dataset"], row["split"])):
            title = f"{row['dataset']}, split {row['split']}" if row["split"] else row["dataset"]
            tqdm.write(
                "\n" * bool(self.heading)
                + f"{title:<32} {'accuracy':>8} {'fit (s)':>10} {'predict (s)':>12}"
            )
            self.heading = heading
        outcome = f"failed: {row['error']}"
        if not row["error"]:
            outcome = (
                f"{row['accuracy']:8.4f} {row['fit_seconds']:10.3f} {row['predict_seconds']:12.3f}"
            )
        tqdm.write(f"  {row['classifier']:<30} {outcome}" + "  (stored)" * row["reused"])
        sys.stdout.flush()


def _compare(options: dict[str, Any]) -> int:
    from aeon_ene.benchmarking import compare
    from aeon_ene.benchmarking.tables import means

    runs = compare(verbose=not options.pop("quiet"), on_row=_Printer(), **options)
    complete = means(runs, "accuracy").dropna(how="all", axis=1).dropna()
    if len(runs) > runs.classifier.nunique() and complete.size:
        print(
            f"\nMean accuracy over {len(complete)} data set(s) and {runs.split.nunique()} split(s)"
        )
        for label, accuracy in complete.mean().items():
            print(f"  {label:<30} {accuracy:8.4f}")
    if options["output"]:
        print(f"\nResults and report.html are in {options['output']}")
    return int((runs.error != "").any())


def main(arguments: Sequence[str] | None = None) -> int:
    """Exits with 1 if a run failed, 2 if the arguments are wrong, and 130 on Ctrl-C."""
    options = vars(_parser().parse_args(arguments))
    del options["command"]
    warnings.filterwarnings("ignore", module=r"aeon\.")  # numba's notes on aeon's own code
    try:
        return _compare(options)
    except (ValueError, TypeError, OSError, RuntimeError, ImportError) as error:
        print(f"aeon-ene: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print(
            "\naeon-ene: stopped" + "; run it again to resume" * bool(options["output"]),
            file=sys.stderr,
        )
        return 130
