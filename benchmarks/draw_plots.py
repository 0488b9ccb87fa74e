"""Draw the manual's picture of the four plots."""

from pathlib import Path

from aeon.datasets import load_gunpoint
from matplotlib import pyplot

from aeon_ene import EAIWClassifier, ENEClassifier, ShapeletEvidenceClassifier, plotting

X, y = load_gunpoint("train")
query = load_gunpoint("test")[0][0]
ene = ENEClassifier().fit(X, y)
figure, ((a, b), (c, d)) = pyplot.subplots(2, 2, figsize=(12, 6.5), layout="constrained")
plotting.plot_neighbour(ene, query, "dtw", ax=a)
plotting.plot_error_rates(ene, ax=b)
plotting.plot_intervals(EAIWClassifier().fit(X, y), ax=c)
plotting.plot_shapelet(ShapeletEvidenceClassifier().fit(X, y), query, ax=d)
figure.savefig(Path(__file__).parent.parent / "docs" / "figures" / "plots.png", dpi=80)
