"""The shapelet ensemble with weighted Dempster-Shafer evidence of Song, Wang and Wang."""

import numpy as np
import pandas as pd
from sklearn.utils import check_random_state, gen_batches

from aeon_ene import engine
from aeon_ene.classification import evidence
from aeon_ene.classification.shapelet_evidence.candidates import SHORTEST, count_all
from aeon_ene.classification.shapelet_evidence.source import (
    Channel,
    Setup,
    Source,
    channel_of,
    features_of,
    fit_source,
)
from aeon_ene.classification.shapelet_evidence.trees import count_votes
from aeon_ene.engine import require_memory
from aeon_ene.estimators.base import ANY_SERIES
from aeon_ene.estimators.cases import Series, at_least, lengths_of, median_length
from aeon_ene.estimators.classifier import EngineClassifier
from aeon_ene.estimators.copies import group_copies
from aeon_ene.measures.checks import integer, one_of

_QUERIES_AT_ONCE = 4096


class ShapeletEvidenceClassifier(EngineClassifier):
    """A shapelet classifier for each channel, fused by Dempster's rule.

    Parameters
    ----------
    form : {"forest", "list"}, default="forest"
        "forest" is bagged trees on the distances and positions of short dilated shapelets,
        weighted by out-of-bag accuracy. "list" is the paper's: one decision list of z-normalised
        shapelets, weighted by training accuracy.
    masses : {"discounted", "paper"}, default="discounted"
        "discounted" commits a channel's accuracy to its probabilities and drops channels at or
        below chance. "paper" commits the squared accuracy to the predicted class, halves the
        rest down the ranking, and applies the paper's two conflict rules.
    n_shapelets : int or None, default=1000
        Candidates drawn for each channel. None takes every subsequence, as the paper does.
    n_estimators : int, default=400
        Trees for each channel.
    n_jobs : int, default=1
        CPU threads; -1 uses every core.
    device : {"cpu", "cuda", "cuda:N", "auto"}, default="cpu"
        Where shapelets are matched. Trees grow on the CPU.
    random_state : int, RandomState or None, default=0
    verbose : int, default=0
        Show a progress bar.

    Attributes
    ----------
    weights_ : ndarray of shape (n_channels,)
        The accuracy of each channel's classifier.
    channels_ : ndarray
        The channels that take part in the fusion.
    shapelets_ : DataFrame
        The shapelets in use, those that the most nodes test first.

    Examples
    --------
    >>> from aeon.datasets import load_basic_motions
    >>> model = ShapeletEvidenceClassifier().fit(*load_basic_motions("train"))
    >>> model.score(*load_basic_motions("test"))
    1.0
    """

    _tags = {**ANY_SERIES, "algorithm_type": "shapelet"}
    _records = {"_sources": list[Source]}

    def __init__(
        self,
        form: str = "forest",
        masses: str = "discounted",
        n_shapelets: int | None = 1000,
        n_estimators: int = 400,
        n_jobs: int = 1,
        device: str = "cpu",
        random_state: int | np.random.RandomState | None = 0,
        verbose: int = 0,
    ):
        self.form = form
        self.masses = masses
        self.n_shapelets = n_shapelets
        self.n_estimators = n_estimators
        self.n_jobs = n_jobs
        self.device = device
        self.random_state = random_state
        self.verbose = verbose
        super().__init__()

    def _check_parameters(self, X: Series) -> None:
        one_of("form", self.form, ("forest", "list"))
        one_of("masses", self.masses, ("discounted", "paper"))
        integer("n_estimators", self.n_estimators)
        longest = max(median_length(X), SHORTEST)
        if self.n_shapelets is None:
            count = count_all(np.maximum(lengths_of(X), longest), longest)
        else:
            count = integer("n_shapelets", self.n_shapelets)
        what = f"matching {count:,} shapelets with {len(X):,} series"
        require_memory(count * (48 * len(X) + 8 * longest), what, "lower n_shapelets")

    def _fit(self, X: Series, y: np.ndarray) -> "ShapeletEvidenceClassifier":
        # No shapelet spans more than this, and shorter series are stretched to it.
        self._span = max(median_length(X), SHORTEST)
        X, channels = at_least(X, self._span), len(X[0])
        seeds = check_random_state(self.random_state).randint(2**31 - 1, size=channels)
        ranges = np.median([np.ptp(x, axis=1) for x in X], axis=0)
        units = np.exp2(np.frexp(ranges)[1].astype(float)).tolist()  # dividing by them is exact
        items = (
            Channel(c, channel_of(X, c, units[c]), units[c], seeds[c]) for c in range(channels)
        )
        work = 30 * channels * int(lengths_of(X).sum()) * (self.n_shapelets or self._span**3)
        codes = np.searchsorted(self.classes_, y)
        groups, as_list = group_copies(X, codes), self.form == "list"
        setup = Setup(codes, groups, self._span, as_list, self.n_shapelets, self.n_estimators)
        with self._progress.stage("fit"):
            sources = list(engine.map(fit_source, setup, items, self._runtime, work, channels))
        self._sources, self._labels = sources, y
        self.weights_ = np.array([source.accuracy for source in sources])
        chance = 1 / self.n_classes_
        self.channels_ = evidence.credible(self.weights_, chance, self.masses == "paper")
        return self

    @property
    def shapelets_(self) -> pd.DataFrame:
        """Each row has a channel, the case, label and start it was cut from, and its values."""
        tables = []
        for channel, source in enumerate(self._sources):
            origins, shapelets, trees = source.origins, source.shapelets, source.trees
            pieces = np.split(shapelets.centred, shapelets.starts[1:])
            scales = np.where(origins.normalised, 1, source.unit)
            tested = trees.feature[trees.feature >= 0] % len(pieces)
            columns = {
                "channel": channel,
                "number": np.arange(len(pieces)),
                "label": self._labels[origins.case],
                **origins._asdict(),
                "tests": np.bincount(tested, minlength=len(pieces)),
                "values": [(p + mean) * s for p, mean, s in zip(pieces, shapelets.means, scales)],
            }
            tables.append(pd.DataFrame(columns))
        table = pd.concat(tables)
        return table.sort_values("tests", ascending=False, kind="stable", ignore_index=True)

    def _matches(self, X: Series, channel: int) -> np.ndarray:
        source = self._sources[channel]
        series = channel_of(at_least(X, self._span), channel, source.unit)
        return features_of(source.shapelets, series, self._runtime)

    def _source_masses(self, X: Series, channel: int) -> np.ndarray:
        source = self._sources[channel]
        batches = (
            self._matches(X[part], channel) for part in gen_batches(len(X), _QUERIES_AT_ONCE)
        )
        votes = np.vstack([count_votes(source.trees, batch, self.n_classes_) for batch in batches])
        if self.masses == "discounted":
            return evidence.discounted(votes / len(source.trees.roots), source.accuracy)
        order = np.arange(self.n_classes_) if source.class_order is None else source.class_order
        ranking = order[np.argsort(-votes[:, order], axis=1, kind="stable")]
        return evidence.without_small(evidence.ranked(ranking, source.accuracy))

    def _fused(self, X: Series) -> np.ndarray:
        channels = self._progress.steps(self.channels_, "predict")
        return evidence.fuse(self._source_masses(X, channel) for channel in channels)

    def _predict_proba(self, X: Series) -> np.ndarray:
        return evidence.pignistic(self._fused(X))

    def belief(self, X: object) -> np.ndarray:
        """For each case and class, the mass that the fused evidence commits to the class."""
        return evidence.belief(self._fused(self._queries(X)))

    def plausibility(self, X: object) -> np.ndarray:
        """For each case and class, the mass that is not committed to another class."""
        return evidence.plausibility(self._fused(self._queries(X)))

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> list[dict[str, object]]:
        return [
            {"n_shapelets": 30, "n_estimators": 5},
            {"form": "list", "masses": "paper", "n_shapelets": 30},
        ]
