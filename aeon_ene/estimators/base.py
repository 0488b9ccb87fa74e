"""What all of our estimators share: intake, run-time settings and a fit that is all or nothing.

An estimator derives from `EngineClassifier`, `EngineRegressor`, `EngineClusterer` or
`EngineTransformer`, in the modules beside this one, and writes aeon's hooks (`_fit`, `_predict` and
so on). The public methods are ours. aeon's take longer over their checks than a query does, accept
infinity, sort the cases of a frame by name, and have no room for `groups` or `sample_weight`.
"""

import inspect
import time
from collections.abc import Callable
from typing import Any, Self, TypeVar

import numpy as np
from aeon.base import BaseAeonEstimator, BaseCollectionEstimator
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils.metadata_routing import MetadataRequest

from aeon_ene.datasets.frames import Columns, Reading, in_case_order, read_collection
from aeon_ene.engine import Runtime, check_axes, thread_count
from aeon_ene.estimators.cases import Series, checked, lengths_of
from aeon_ene.estimators.progress import Progress
from aeon_ene.estimators.stored import Storable
from aeon_ene.estimators.targets import as_groups, as_weights, count_of

Result = TypeVar("Result")
Seed = int | np.random.RandomState | None

RUNTIME_PARAMETERS = {"n_jobs", "device"}  # they change no result, so need no refit

ANY_SERIES = {
    "capability:multivariate": True,
    "capability:unequal_length": True,
    "capability:multithreading": True,
    "X_inner_type": ["np-list", "numpy3D"],
}

_PER_CASE = {"groups": as_groups, "sample_weight": as_weights}


def pass_runtime(runtime: Runtime, member: BaseEstimator) -> BaseEstimator:
    """Give `member` those of the run-time settings that it has parameters for."""
    shared = RUNTIME_PARAMETERS & member.get_params(deep=False).keys()
    return member.set_params(**{name: getattr(runtime, name) for name in shared})


class EngineEstimator(Storable, BaseCollectionEstimator):
    """The base of the four kinds of estimator. It goes before any class of aeon's."""

    # aeon merges the `_tags` that each base has or inherits. Inherited defaults would undo the
    # tags of a stock estimator that comes later among the bases.
    _tags: dict[str, object] = {}
    metadata_: dict[str, Any]
    _columns: dict[str, Any]  # the fields of `Columns`, if the training data had any

    @property
    def feature_names_in_(self) -> np.ndarray:
        """The column names that `fit` saw, if it saw any. Later frames are matched to them."""
        if not hasattr(self, "_columns"):
            raise AttributeError(f"this {type(self).__name__} was not fitted to a frame")
        return np.array(self._columns["names"], object)

    @property
    def _runtime(self) -> Runtime:
        return Runtime(getattr(self, "device", "cpu"), getattr(self, "n_jobs", 1))

    @property
    def _progress(self) -> Progress:
        return Progress(type(self).__name__ if getattr(self, "verbose", 0) else None)

    def _checked(self, X: object, copy: bool) -> Series:
        """The cases as the hooks get them. Frames have been read into arrays by now."""
        return checked(X, copy)

    def _checked_y(self, y: object, count: int) -> np.ndarray | None:
        """The labels or targets as the hooks get them."""
        return None

    def _check_targets(self, y: np.ndarray) -> None:
        """Refuse labels or targets that could be scored, but not learnt from."""

    def _check_parameters(self, X: Series) -> None:
        """Refuse what cannot be fitted to X."""

    def _fitted_members(self) -> list[BaseEstimator]:
        """The estimators that this one runs, and so passes its run-time settings to."""
        return list(getattr(self, "estimators_", None) or ())

    def _start_fit(self, X: Series, y: np.ndarray | None = None) -> None:
        """Describe the data as aeon does."""
        lengths = lengths_of(X) if isinstance(X, list) else np.array([X.shape[2]])
        channels, ragged = len(X[0]), bool(lengths.min() < lengths.max())
        self.metadata_ = {
            "multivariate": channels > 1,
            "missing_values": False,
            "unequal_length": ragged,
            "n_cases": len(X),
            "n_channels": channels,
            "n_timepoints": None if ragged else int(lengths[0]),
        }
        self._n_jobs = thread_count(self._runtime.n_jobs)

    def _read(self, X: object, copy: bool, count: int | None = None) -> Reading:
        """X checked, where there is no training data to check it against."""
        reading = read_collection(X, count=count)
        cases = self._checked(reading.cases, copy)
        if not reading.timed:
            check_axes(cases, "X")
        return reading._replace(cases=cases)

    def _targets_of(self, reading: Reading, y: ArrayLike | None) -> np.ndarray | None:
        return self._checked_y(in_case_order(y, reading.ids), len(reading.cases))

    def _fit_by(
        self, hook: Callable[..., Result], X: object, y: ArrayLike | None, **keywords: Any
    ) -> Result:
        """Check the data, and call ``hook(X, y, **keywords)`` with the keywords that are not None.

        If anything fails, or the user interrupts, the model of an earlier fit is still whole.
        """
        started = time.perf_counter()
        reading = self._read(X, copy=True, count=count_of(y))
        cases = reading.cases
        targets = self._targets_of(reading, y)
        if targets is not None:
            self._check_targets(targets)
        keywords = {name: value for name, value in keywords.items() if value is not None}
        for name in _PER_CASE.keys() & keywords.keys():
            keywords[name] = _PER_CASE[name](in_case_order(keywords[name], reading.ids), len(cases))
        self._runtime.check()
        self._check_parameters(cases)
        with self._restored_on_failure():
            self.reset(keep="_metadata_request")
            self._start_fit(cases, targets)
            if reading.columns is not None:
                self._columns = reading.columns._asdict()
            result = hook(cases, targets, **keywords)
        self.is_fitted, self.fit_time_millis_ = True, int(1000 * (time.perf_counter() - started))
        return result

    def _check_keywords(self, method: str, keywords: dict[str, object], *own: str) -> None:
        """`method` takes the keywords of `fit`, and its `own`."""
        known = {*own, *inspect.signature(self.fit).parameters} - {"X", "y"}
        for name in sorted(keywords.keys() - known):
            takes = ", ".join(sorted(known)) or "none"
            raise TypeError(
                f"{type(self).__name__}.{method} got an unexpected keyword {name!r}; "
                f"it takes {takes}"
            )

    def _require_fitted(self) -> None:
        if not self.is_fitted:
            raise NotFittedError(f"this {type(self).__name__} has not been fitted; call fit first")

    def _read_queries(self, X: object, count: int | None = None) -> Reading:
        self._require_fitted()
        like = Columns(**self._columns) if hasattr(self, "_columns") else None
        reading = read_collection(X, like=like, count=count)
        cases = self._checked(reading.cases, copy=False)
        (channels, length), fitted = cases[0].shape, self.metadata_["n_channels"]
        if channels != fitted:
            raise ValueError(
                f"X has {channels} channels, but the training data had {fitted}; X has the shape "
                f"(cases, channels, time){', so transpose it' if length == fitted else ''}"
            )
        is_column = getattr(reading.cases, "shape", None) == (len(cases), 1) and len(cases) > 1
        if is_column and self.metadata_["n_timepoints"] != 1:
            raise ValueError(
                f"X has {len(cases)} cases of one sample each; if it is one series, transpose it, "
                "and if not, give it the shape (cases, 1, 1)"
            )
        return reading._replace(cases=cases)

    def _queries(self, X: object) -> Series:
        """X checked against the training data, for any method that takes queries."""
        return self._read_queries(X).cases

    def fit(self, X: object, y: ArrayLike | None = None) -> Self:
        """Fit to the collection X, and to a label or target for each case if the kind has them."""
        self._fit_by(self._fit, X, y)
        return self

    def predict_blocks(self, X: Any, method: str = "predict") -> Any:
        """Predict a Dask array of queries block by block, without collecting it.

        Returns a lazy Dask array. `method` is "predict" or "predict_proba".
        """
        from aeon_ene.estimators.out_of_core import predict_blocks

        return predict_blocks(self, X, method)

    def reset(self, keep: str | list[str] | None = None) -> Self:
        """Forget the fit, and whatever was cached from it."""
        for name in self._cached():
            delattr(self, name)
        return super().reset(keep)

    def set_params(self, **params: object) -> Self:
        """Set parameters. `n_jobs` and `device` also reach the members of a fitted ensemble."""
        super().set_params(**params)
        if params.keys() & RUNTIME_PARAMETERS:
            for member in self._fitted_members():
                pass_runtime(self._runtime, member)
        return self

    def get_metadata_routing(self) -> MetadataRequest:
        """What scikit-learn may route to this estimator. aeon's estimators refuse to say."""
        return BaseEstimator.get_metadata_routing(self)

    @classmethod
    def _get_default_requests(cls) -> MetadataRequest:
        """Before 1.8, scikit-learn finds the requests by this hook, which aeon leaves empty."""
        return super(BaseAeonEstimator, cls)._get_default_requests()


class TakesGroups(EngineEstimator):
    """For an estimator that validates within `fit`: it has ``_fit(X, y, groups=None)``."""

    __metadata_request__fit = {"groups": True}  # as scikit-learn's group splitters ask for them

    def fit(self, X: object, y: ArrayLike | None = None, groups: ArrayLike | None = None) -> Self:
        """Fit. Cases that share a value of `groups`, such as a subject, are left out together."""
        self._fit_by(self._fit, X, y, groups=groups)
        return self


class TakesGroupsAndWeights(TakesGroups):
    """For an estimator that has ``_fit(X, y, groups=None, sample_weight=None)``."""

    def fit(
        self,
        X: object,
        y: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Self:
        """Fit. Cases that share a value of `groups`, such as a subject, are left out together.

        A case counts in proportion to its `sample_weight`.
        """
        self._fit_by(self._fit, X, y, groups=groups, sample_weight=sample_weight)
        return self
