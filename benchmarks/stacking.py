"""ENEPlus at scale, on awkward data, as a regressor and as a clusterer, on one thread.

The data folder also holds published_rmse.csv and published_ari.csv, with a row for each data set.
"""

import resource
from pathlib import Path

import numpy as np
import pandas as pd
from accuracy import HELD_OUT
from aeon.classification.convolution_based import MiniRocketClassifier
from aeon.clustering import KASBA
from aeon.datasets import load_regression
from sklearn.metrics import adjusted_rand_score, balanced_accuracy_score, roc_auc_score

from aeon_ene import ENEPlusClassifier, ENEPlusClusterer, ENEPlusRegressor
from aeon_ene.distances import nearest_neighbors
from aeon_ene.estimators.cases import resampled, z_normalised

from harness import GROUPS, fastest, header, load, main, once, row, seconds, times, walks

AWKWARD = GROUPS["accuracy"][1::4]  # held out from the recipe


def _waves(count, length=100):
    y = np.arange(count) % 4
    waves = 0.5 * np.sin(np.outer(y + 3, np.arange(length) / 8))
    return walks(count, count, length) + waves[:, None], y


def scaling(_):
    header("Training series of length 100", "Fit", "Peak memory of the process", "Test accuracy")
    ENEPlusClassifier().fit(*_waves(100))
    for count in 5000, 50000:
        X, y = _waves(count)
        time, model = once(lambda X=X, y=y: ENEPlusClassifier().fit(X, y))
        peak = 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        accuracy = model.score(*_waves(1000))
        assert accuracy > 0.9
        row(f"{count:,}", seconds(time), f"{peak / 1e9:.2f} GB", f"{accuracy:.3f}")


def one_query(_):
    model, (queries, truth) = ENEPlusClassifier().fit(*_waves(1000, 150)), _waves(10, 150)
    time, answer = fastest(lambda: model.predict(queries[:1]), 2)
    assert answer == truth[0]
    print(f"\nOne query against 1,000 cases of length 150: {seconds(time)}")


def _means(title, figures):
    header(title, "Mean")
    for name, mean in pd.DataFrame(figures).mean().items():
        row(name, f"{mean:.3f}")


def _peers(**options):
    peer = MiniRocketClassifier(random_state=0, **options)
    return {"ENEPlus": ENEPlusClassifier(**options), "MiniRocket": peer}


def noise_channels(folder):
    figures, random = [], np.random.default_rng(0)
    for name in [*AWKWARD[::2], "BasicMotions", "RacketSports"]:
        X, y, queries, truth = load(name, folder)
        both = np.concatenate([X, queries])
        noise = X.std() * random.normal(size=(len(both), 20, X.shape[2]))
        wander = X.std() * z_normalised(noise.cumsum(axis=2))
        figures.append({})
        for kind, added in ("as it is", noise[:, :0]), ("white", noise), ("walks", wander):
            train, test = np.split(np.concatenate([both, added], axis=1), [len(X)])
            for label, model in _peers().items():
                figures[-1][f"{label}, {kind}"] = model.fit(train, y).score(test, truth)
    _means("Accuracy with 20 noise channels", figures)


def imbalance(folder):
    figures, random = [], np.random.default_rng(0)
    for name in "ECG5000", "Wafer", "TwoPatterns", "DistalPhalanxOutlineCorrect":
        X, y, queries, truth = load(name, folder)
        rare = np.unique(y)[np.argsort(np.unique(y, return_counts=True)[1])[-2]]
        for _ in range(3):
            sides = (random.permutation(np.flatnonzero(side)) for side in (y != rare, y == rare))
            chosen = np.concatenate([side[:size] for side, size in zip(sides, (250, 5))])
            figures.append({})
            for label, model in _peers(class_weight="balanced").items():
                answers = model.fit(X[chosen], y[chosen] == rare).predict(queries[:600])
                figures[-1][label] = balanced_accuracy_score(truth[:600] == rare, answers)
    _means("Balanced accuracy at 250:5", figures)


def unusual_queries(folder):
    figures, random = [], np.random.default_rng(0)
    for name in AWKWARD:
        X, y, queries, truth = load(name, folder)
        model, length = ENEPlusClassifier().fit(X, y), X.shape[2]
        noise = X.mean() + X.std() * random.normal(size=queries.shape)
        kinds = {"real": queries, "noise": noise, "× 1000": queries * 1e3, "/ 1000": queries / 1e3}
        own = {f"Novel: {kind}": np.mean(model.novelty(Q) > 0.95) for kind, Q in kinds.items()}
        for factor in 1, 0.5, 2:
            changed = resampled(queries, int(length * factor))
            own[f"Accuracy at {factor} × the length"] = model.score(changed, truth)
        if model.n_classes_ > 2:
            known, unseen = y != y[0], truth == y[0]
            novelty = ENEPlusClassifier().fit(X[known], y[known]).novelty(queries)
            distances = nearest_neighbors(queries, X[known], method="dtw")[0][:, 0]
            own["AUC for an unseen class"] = roc_auc_score(unseen, novelty)
            own["AUC of the 1-NN DTW distance"] = roc_auc_score(unseen, distances)
        figures.append(own)
    _means("Unusual queries", figures)


def regression(folder):
    errors = pd.read_csv(Path(folder) / "published_rmse.csv", index_col=0)
    for name in errors.index:
        train, (queries, truth) = (load_regression(name, s, folder) for s in ("train", "test"))
        residuals = ENEPlusRegressor().fit(*train).predict(queries) - truth
        errors.loc[name, "ENEPlus"] = np.sqrt(np.mean(np.square(residuals)))
    ranks = errors.rank(axis=1)
    header("Test RMSE (rank of 24)", *errors.index, "Mean rank")
    for label, mean in ranks.mean().sort_values()[:4].items():
        cells = (f"{error:.4f} ({rank:g})" for error, rank in zip(errors[label], ranks[label]))
        row(label, *cells, f"{mean:.2f}")


def clustering(folder):
    others = pd.read_csv(Path(folder) / "published_ari.csv", index_col=0)
    for warmed in ENEPlusClusterer(2), KASBA(2):
        warmed.fit(walks(0, 30, 40)).predict(walks(1, 5, 40))
    figures = {}
    for name in GROUPS["accuracy"] + GROUPS["hard"]:
        X, y, queries, truth = load(name, folder)

        def scored(model, X=X, queries=queries, truth=truth):
            time, labels = once(lambda: model.fit(X).predict(queries))
            return adjusted_rand_score(truth, labels), time

        k = len(set(y))
        ours, time = scored(ENEPlusClusterer(k))
        normalised = scored(ENEPlusClusterer(k), z_normalised(X), z_normalised(queries))[0]
        small = X.size * X.shape[2] < 5e6  # KASBA is slow on the others
        peer = scored(KASBA(k, random_state=0))[1] if small else np.nan
        figures[name] = ours, normalised, *others.loc[name, ["CLUES-WEASEL", "KASBA"]], peer / time
    frame = pd.DataFrame(figures).T
    titles = "z-normalised", r"CLUES-WEASEL\*", r"KASBA\*", "Speed-up over KASBA", "Least", "Timed"
    header("Test ARI", "ENEPlusClusterer", *titles)
    held_out = [name for name in HELD_OUT if name in figures]
    for title, names in *((g, GROUPS[g]) for g in ("accuracy", "hard")), ("Held out", held_out):
        *scores, ratios = (column for _, column in frame.loc[names].items())
        speed = "", "", 0
        if ratios.count():
            speed = times(np.exp(np.log(ratios).mean())), times(ratios.min()), ratios.count()
        row(title, *(f"{score.mean():.3f}" for score in scores), *speed)


if __name__ == "__main__":
    sections = noise_channels, imbalance, unusual_queries, regression, clustering
    main(__doc__, scaling, one_query, *sections)
