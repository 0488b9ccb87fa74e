"""Draw the manual's picture of the plots."""

from pathlib import Path

from aeon.datasets import load_gunpoint
from matplotlib import pyplot

from aeon_ene import (
    EAIWClassifier,
    ENEClassifier,
    ENEPlusClassifier,
    ENEPlusClusterer,
    ShapeletEvidenceClassifier,
    plotting,
)

X, y = load_gunpoint("train")
query = load_gunpoint("test")[0][0]
ene = ENEClassifier().fit(X, y)
figure, ((a, b), (c, d), (e, f)) = pyplot.subplots(3, 2, figsize=(12, 9.5), layout="constrained")
plotting.plot_neighbour(ene, query, "dtw", ax=a)
plotting.plot_error_rates(ene, ax=b)
plotting.plot_intervals(EAIWClassifier().fit(X, y), ax=c)
plotting.plot_shapelet(ShapeletEvidenceClassifier().fit(X, y), query, ax=d)
plotting.plot_importance(ENEPlusClassifier().fit(X, y), query, ax=e)
plotting.plot_clusters(ENEPlusClusterer(3).fit(X), X, ax=f)
figure.savefig(Path(__file__).parent.parent / "docs" / "figures" / "plots.png", dpi=80)
