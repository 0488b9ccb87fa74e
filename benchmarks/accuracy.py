"""Accuracy, log loss and time of the classifiers on the UCR and UEA groups, on one thread.

Runs are stored in the folder that AEON_ENE_RESULTS names (default: results), so the sections
can be run separately and resumed.
"""

import os
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
from aeon.benchmarking.stats import wilcoxon_test
from sklearn.metrics import log_loss

from aeon_ene import ENEPlusClassifier
from aeon_ene.benchmarking import Dataset, compare
from aeon_ene.benchmarking.results import file_name, read_result
from aeon_ene.benchmarking.tables import means
from aeon_ene.similarity.recipe import RECIPE

from harness import GROUPS, header, load, main, once, row, seconds, walks

RESULTS = Path(os.environ.get("AEON_ENE_RESULTS", "results"))
FIGURES = Path(__file__).parent.parent / "docs" / "figures"
# The only test splits that shaped any default: every other data set by name, and half of the
# multivariate ones.
DEVELOPMENT = GROUPS["accuracy"][::2]
MULTIVARIATE_DEVELOPMENT = ["ArticularyWordRecognition", "Epilepsy", "Handwriting", "Libras"]

OURS = {
    "ENEPlus": "ENEPlusClassifier",
    "ENE": "ENEClassifier",
    "ENE stacked": "ENEClassifier(rule='stacked')",
    "EAIW": "EAIWClassifier",
    "EAIW, paper": "EAIWClassifier(normalise=True)",
    "StringKernel": "StringKernelClassifier",
}
PEERS = {"EE": "FastElasticEnsemble", "ROCKET": "RocketClassifier"}


def run(names, classifiers, folder, **options):
    runs = compare(names, classifiers, data=folder, output=RESULTS, **options)
    assert (runs.error == "").all(), runs.error.max()
    return runs


def published(folder):
    """Published accuracies on the default splits: a CSV file of data sets by classifiers."""
    return pd.read_csv(Path(folder) / "published_accuracy.csv", index_col=0)


def table(frame, title):
    header(title, *frame.columns)
    for name, values in [*frame.iterrows(), ("**Mean**", frame.mean(skipna=False))]:
        row(
            name + " †" * (name in DEVELOPMENT + MULTIVARIATE_DEVELOPMENT),
            *(f"{v:.3f}" for v in values),
        )


def mean_log_loss(label, names):
    folder = RESULTS / file_name(label) / "Predictions"
    results = [read_result(folder / name / "testResample0.csv") for name in names]
    return np.mean(
        [log_loss(r.truth, r.probabilities, labels=range(len(r.classes))) for r in results]
    )


def univariate(folder):
    names = GROUPS["accuracy"]
    runs = run(names, OURS | PEERS, folder)
    ours = means(runs, "accuracy")
    others = published(folder).loc[names, ["1NN-DTW", "EE", "PF2", "ROCKET", "HC2"]].add_suffix("*")
    scores = pd.concat([ours, others], axis=1).round(4)
    total = (means(runs, "fit_seconds") + means(runs, "predict_seconds")).sum()
    held_out = scores.drop(DEVELOPMENT)
    header(
        "Classifier",
        "Mean accuracy",
        "Held-out half",
        "Log loss",
        "Fit and predict",
        "ENEPlus wins, ties, losses",
        "Wilcoxon p",
    )
    for label in scores.mean().sort_values(ascending=False).index:
        lead = scores.ENEPlus - scores[label]
        versus = ["", ""]
        if label != "ENEPlus":
            p = wilcoxon_test(scores[["ENEPlus", label]].to_numpy(), ["ENEPlus", label])[0, 1]
            versus = f"{(lead > 0).sum()}, {(lead == 0).sum()}, {(lead < 0).sum()}", f"{p:.2g}"
        measured = (
            [f"{mean_log_loss(label, names):.3f}", seconds(total[label])]
            if label in ours
            else ["", ""]
        )
        row(
            label.replace("*", r"\*"),
            f"{scores[label].mean():.3f}",
            f"{held_out[label].mean():.3f}",
            *measured,
            *versus,
        )
    table(scores.rename(columns=lambda label: label.replace("*", r"\*")), "Data set")
    draw(scores, total)


def draw(scores, total):
    from aeon.visualisation import plot_critical_difference
    from matplotlib import pyplot

    FIGURES.mkdir(exist_ok=True)
    shown = scores.drop(columns=["EE*", "ROCKET*"])
    figure = plot_critical_difference(
        shown.to_numpy(), list(shown.columns), width=8, textspace=1.8
    )[0]
    figure.savefig(FIGURES / "critical_difference.png", dpi=90, bbox_inches="tight")
    figure, ax = pyplot.subplots(figsize=(7, 4), layout="constrained")
    ax.scatter(total, scores[total.index].mean())
    for label, time in total.items():
        ax.annotate(label, (time, scores[label].mean()), xytext=(6, -3), textcoords="offset points")
    ax.set(
        xscale="log",
        xlabel="seconds to fit and predict all 56 data sets, one thread",
        ylabel="mean accuracy",
    )
    ax.margins(0.15)
    figure.savefig(FIGURES / "accuracy_against_time.png", dpi=90)


def multivariate(folder):
    names, classifiers = GROUPS["multivariate"], {"ENEPlus": OURS["ENEPlus"], "ENE": OURS["ENE"]}
    classifiers["ShapeletEvidence"] = "ShapeletEvidenceClassifier"
    classifiers["…in the paper's form"] = "ShapeletEvidenceClassifier(form='list', masses='paper')"
    others = published(folder).loc[names, ["1NN-DTW-D", "RSF", "ROCKET"]].add_suffix(r"\*")
    table(
        pd.concat([means(run(names, classifiers, folder), "accuracy"), others], axis=1),
        "Multivariate",
    )


def other_groups(folder):
    for group in "large", "unequal":
        ours = means(
            run(GROUPS[group], {name: OURS[name] for name in ("ENEPlus", "ENE")}, folder),
            "accuracy",
        )
        others = (
            published(folder).reindex(GROUPS[group])[["1NN-DTW", "PF2", "ROCKET"]].dropna(axis=1)
        )
        table(pd.concat([ours, others.add_suffix(r"\*")], axis=1), group.capitalize())


def ablation(folder):
    variants = {"All members": ENEPlusClassifier()}
    for left in RECIPE:
        variants[f"Without `{left}`"] = ENEPlusClassifier([name for name in RECIPE if name != left])

    def training_split(name):
        X, y, _, _ = load(name, folder)
        return Dataset(name, X[::2], y[::2], X[1::2], y[1::2])

    columns = {}
    for title, names in ("Univariate", DEVELOPMENT), ("Multivariate", MULTIVARIATE_DEVELOPMENT):
        data = [Dataset(name, *load(name, folder)) for name in names]
        columns[f"{title} †"] = means(compare(data, variants, resamples=3), "accuracy").mean()
    others = [name for name in GROUPS["accuracy"] if name not in DEVELOPMENT]
    for title, names in (
        ("Other univariate", others),
        ("Larger", GROUPS["large"] + GROUPS["unequal"]),
    ):
        runs = compare(list(map(training_split, names)), variants, folds=3)
        columns[title] = means(runs, "accuracy").mean()
    header("Ablation", *columns)
    for label, values in pd.DataFrame(columns).iterrows():
        row(label, *(f"{value:.4f}" for value in values))


def scaling(_):
    def problem(count):
        y = np.arange(count) % 4
        return walks(count, count, 100) + 0.5 * np.sin(np.outer(y + 3, np.arange(100) / 8))[
            :, None
        ], y

    header("Training series of length 100", "Fit", "Peak memory", "Test accuracy")
    ENEPlusClassifier().fit(*problem(100))
    for count in 5000, 50000:
        X, y = problem(count)
        tracemalloc.start()
        time, model = once(lambda X=X, y=y: ENEPlusClassifier().fit(X, y))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        accuracy = model.score(*problem(1000))
        assert accuracy > 0.9
        row(f"{count:,}", seconds(time), f"{peak / 1e9:.2f} GB", f"{accuracy:.3f}")


if __name__ == "__main__":
    main(__doc__, univariate, multivariate, other_groups, ablation, scaling)
