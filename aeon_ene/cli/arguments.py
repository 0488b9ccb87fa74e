"""The commands' arguments and help."""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from pathlib import Path

from aeon_ene import __version__

_CLASSIFIER = "NAME[(KEY=VALUE, ...)]"
_EXAMPLES = {
    "evaluate": """\
  aeon-ene evaluate data.csv --id recording --time timestamp --label activity --group subject
  aeon-ene evaluate one_series_per_row.csv --label class -c "dtw(max_shift=5)"
""",
    "fit": """\
  aeon-ene fit data.csv --id recording --time timestamp --label activity --model model.pkl
""",
    "predict": """\
  aeon-ene predict model.pkl new.csv --output predictions.csv
""",
    "compare": """\
  aeon-ene compare
  aeon-ene compare GunPoint ArrowHead -c ENEPlusClassifier -c FastElasticEnsemble
  aeon-ene compare --data UCRArchive_2018 -c "ENEClassifier(rule='cawpe')" -c "msm(c=0.5)" \\
      -c "Rocket=RocketClassifier(n_kernels=2000)" --resamples 5 --output results
""",
}


def _table(command: ArgumentParser) -> None:
    option = command.add_argument
    option("table", type=Path, help="a CSV or Parquet file")
    option("--time-format", metavar="FORMAT", help="for ambiguous dates, as '%%d/%%m/%%Y %%H:%%M'")
    option("--decimal", choices=[".", ","], metavar="MARK", help=". or , where it is ambiguous")


def _training(command: ArgumentParser) -> None:
    _table(command)
    option = command.add_argument
    option("--label", required=True, metavar="COLUMN", help="the class of the recording")
    option("--id", metavar="COLUMN", help="the recording that a row belongs to")
    option("--time", metavar="COLUMN", help="the time of a row; without it, a row is a series")
    option("--in-order", action="store_true", help="rows are time points, with no time column")
    option("--group", metavar="COLUMN", help="what must be left out together, such as a subject")
    for name, text in (
        ("--channels", "the values (default: the rest)"),
        ("--ignore", "to leave out"),
    ):
        option(name, nargs="+", action="extend", metavar="COLUMN", help=text)
    option(
        "-c",
        "--classifier",
        default="ENEPlusClassifier",
        metavar=_CLASSIFIER,
        help="any classifier in aeon's registry, or a distance for 1-NN (default: %(default)s)",
    )


def _evaluate(command: ArgumentParser) -> None:
    _training(command)
    command.add_argument(
        "--folds", type=int, default=5, metavar="K", help="at most this many (default: 5)"
    )


def _fit(command: ArgumentParser) -> None:
    _training(command)
    command.add_argument("--model", type=Path, required=True, metavar="FILE", help="to write")


def _predict(command: ArgumentParser) -> None:
    option = command.add_argument
    option("model", type=Path, help="a file from 'fit'; it is a pickle, so only one that you trust")
    _table(command)
    option("--output", type=Path, metavar="FILE", help="a CSV file (default: standard output)")


def _compare(command: ArgumentParser) -> None:
    option = command.add_argument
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
        metavar=f"[LABEL=]{_CLASSIFIER}",
        help="any classifier in aeon's registry, or a distance for 1-NN; repeat it for several "
        "(default: ENE, its members, our other ensembles and, if it is quick enough, aeon's "
        "ElasticEnsemble)",
    )
    splits = command.add_mutually_exclusive_group().add_argument
    splits(
        "--resamples",
        type=int,
        default=1,
        metavar="N",
        help="the default split and N - 1 seeded resamples",
    )
    splits("--folds", type=int, metavar="K", help="K-fold cross-validation; the ENE paper uses 10")
    option("--fill-gaps", action="store_true", help="trim NaN padding and interpolate gaps")
    option("--output", metavar="DIR", help="store results and a report here, and resume from them")


def parser() -> ArgumentParser:
    top = ArgumentParser(
        prog="aeon-ene", description="Fast distance-based time series classification."
    )
    top.add_argument("--version", action="version", version=__version__)
    commands = top.add_subparsers(dest="command", required=True)
    for name, add_arguments, purpose in [
        ("evaluate", _evaluate, "cross-validate a classifier on a table of recordings"),
        ("fit", _fit, "fit a classifier to a table of recordings, and save it"),
        ("predict", _predict, "classify the recordings in a table with a saved model"),
        ("compare", _compare, "score and time classifiers on archive data sets"),
    ]:
        command = commands.add_parser(
            name,
            help=purpose,
            description=f"{purpose.capitalize()}.",
            epilog=f"examples:\n{_EXAMPLES[name]}",
            formatter_class=RawDescriptionHelpFormatter,
        )
        add_arguments(command)
        option = command.add_argument
        option("--n-jobs", type=int, metavar="N", help="threads; -1 uses every core (default: 1)")
        option("--device", help="cpu (default), cuda, cuda:N or auto")
        option("--quiet", action="store_true", help="show no progress")
    return top
