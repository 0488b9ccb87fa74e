"""Accuracy, log loss and time of the classifiers on the UCR and UEA groups, on one thread.

Runs are stored in the folder that AEON_ENE_RESULTS names (default: results), so the sections
can be run separately and resumed.
"""

import json
import os
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
from aeon.benchmarking.stats import wilcoxon_test
from aeon.classification.convolution_based import MiniRocketClassifier
from sklearn.metrics import log_loss

import aeon_ene
from aeon_ene.estimators.cases import at_least

from harness import GROUPS, header, load, main, once, row, seconds, times, walks

RESULTS = Path(os.environ.get("AEON_ENE_RESULTS", "results"))
FIGURES = Path(__file__).parent.parent / "docs" / "figures"
# Neither split of these took any part in choosing the recipe of ENEPlus.
HELD_OUT = [
    *GROUPS["accuracy"][1::4],
    *GROUPS["large"],
    *["BasicMotions", "NATOPS", "PenDigits", "RacketSports"],
]

CLASSIFIERS = {
    "ENEPlus": aeon_ene.ENEPlusClassifier,
    "MiniRocket": partial(MiniRocketClassifier, random_state=0),
    "ENE": aeon_ene.ENEClassifier,
    "ENE stacked": partial(aeon_ene.ENEClassifier, rule="stacked"),
    "EAIW": aeon_ene.EAIWClassifier,
    "EAIW, paper": partial(aeon_ene.EAIWClassifier, normalise=True),
    "StringKernel": aeon_ene.StringKernelClassifier,
    "EE": aeon_ene.FastElasticEnsemble,
    "ShapeletEvidence": aeon_ene.ShapeletEvidenceClassifier,
    "…in the paper's form": partial(
        aeon_ene.ShapeletEvidenceClassifier, form="list", masses="paper"
    ),
}


@cache
def warm_up(label, channels):
    """Kernels are compiled for each number of channels, and some only for larger jobs."""
    for count in 30, 150:
        X = walks(0, count, 40, channels)
        CLASSIFIERS[label]().fit(X, np.arange(count) % 2).predict_proba(X)


def result(label, name, folder):
    path = RESULTS / label / f"{name}.json"
    if not path.exists():
        (X, y, queries, truth), model = load(name, folder), CLASSIFIERS[label]()
        warm_up(label, len(X[0]))
        if label == "MiniRocket":  # it refuses fewer than 9 samples, and PenDigits has 8
            X, queries = at_least(X, 9), at_least(queries, 9)
        time, probabilities = once(lambda: model.fit(X, y).predict_proba(queries))
        figures = {
            "accuracy": np.mean(model.classes_[probabilities.argmax(axis=1)] == truth),
            "log_loss": log_loss(truth, probabilities, labels=model.classes_),
            "seconds": time,
        }
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(figures))
    return json.loads(path.read_text())


def run(labels, names, folder):
    """Each figure as a frame of data sets by classifiers. They take turns on each data set."""
    results = {(name, label): result(label, name, folder) for name in names for label in labels}
    frame = pd.DataFrame(results).T
    return {figure: frame[figure].unstack().loc[names, labels] for figure in frame}


def published(folder, names, *columns):
    """Published accuracies on the default splits, for those columns that have all of `names`."""
    frame = pd.read_csv(Path(folder) / "published_accuracy.csv", index_col=0)
    frame = frame.rename(columns={"MiniROCKET": "MiniRocket"})
    return frame.reindex(names)[list(columns)].dropna(axis=1).add_suffix(r"\*")


def table(title, *frames):
    frame = pd.concat(frames, axis=1)
    header(title, *frame.columns)
    for name, values in [*frame.iterrows(), ("**Mean**", frame.mean())]:
        row(name + " ‡" * (name in HELD_OUT), *(f"{value:.3f}" for value in values))


def summary(folder):
    """ENEPlus against its two peers."""
    univariate = GROUPS["accuracy"] + GROUPS["large"]
    groups = {
        f"`{group}`": GROUPS[group] for group in ("accuracy", "hard", "large", "multivariate")
    }
    groups["Held out ‡, univariate"] = [name for name in HELD_OUT if name in univariate]
    groups["Held out ‡, multivariate"] = [name for name in HELD_OUT if name not in univariate]
    header(
        "Group", "Sets", "ENEPlus", "MiniRocket", r"HIVE-COTE 2\*", "Log loss", "Speed-up", "Least"
    )
    for title, names in groups.items():
        found = run(["ENEPlus", "MiniRocket"], names, folder)
        ratios = found["seconds"].MiniRocket / found["seconds"].ENEPlus
        means = *found["accuracy"].mean(), published(folder, names, "HC2").mean().mean()
        figures = (f"{value:.3f}" for value in (*means, found["log_loss"].ENEPlus.mean()))
        row(title, len(names), *figures, times(np.exp(np.log(ratios).mean())), times(ratios.min()))


def univariate(folder):
    names = GROUPS["accuracy"]
    found = run(list(CLASSIFIERS)[:8], names, folder)
    others = published(folder, names, "1NN-DTW", "EE", "PF2", "MR-Hydra", "HC2")
    scores, total = pd.concat([found["accuracy"], others], axis=1).round(4), found["seconds"].sum()
    titles = "Log loss", "Fit and predict", "ENEPlus wins, ties, losses", "Wilcoxon p"
    header("Classifier", "Mean accuracy", "Held out ‡", *titles)
    for label in scores.mean().sort_values(ascending=False).index:
        lead, measured, versus = scores.ENEPlus - scores[label], ["", ""], ["", ""]
        if label != "ENEPlus":
            p = wilcoxon_test(scores[["ENEPlus", label]].to_numpy(), ["ENEPlus", label])[0, 1]
            versus = f"{(lead > 0).sum()}, {(lead == 0).sum()}, {(lead < 0).sum()}", f"{p:.2g}"
        if label in total:
            measured = f"{found['log_loss'][label].mean():.3f}", seconds(total[label])
        means = scores[label].mean(), scores[label][scores.index.isin(HELD_OUT)].mean()
        row(label, *(f"{mean:.3f}" for mean in means), *measured, *versus)
    table("Data set", scores)
    draw(scores.drop(columns=r"EE\*").rename(columns=lambda label: label.replace("\\", "")), total)


def draw(scores, total):
    from aeon.visualisation import plot_critical_difference
    from matplotlib import pyplot

    FIGURES.mkdir(exist_ok=True)
    figure, _ = plot_critical_difference(scores.to_numpy(), list(scores), width=8, textspace=1.8)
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
    names, labels = GROUPS["multivariate"], [*list(CLASSIFIERS)[:3], *list(CLASSIFIERS)[8:]]
    others = published(folder, names, "1NN-DTW-D", "RSF", "HC2")
    table("Multivariate", run(labels, names, folder)["accuracy"], others)


def other_groups(folder):
    for group, peer in ("hard", "MiniRocket"), ("large", "MiniRocket"), ("unequal", "ENE"):
        ours = run(["ENEPlus", peer], GROUPS[group], folder)["accuracy"]
        table(group.capitalize(), ours, published(folder, GROUPS[group], "1NN-DTW", "HC2"))


if __name__ == "__main__":
    main(__doc__, summary, univariate, multivariate, other_groups)
