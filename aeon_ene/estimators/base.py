"""What all of our estimators share: input checks, run-time parameters and the stored format."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from typing import Any

import numpy as np

from aeon_ene.engine import Runtime, progress_bar, showing_progress, thread_count
from aeon_ene.estimators.cases import Series, checked, lengths_of

FORMAT_VERSION = 1
RUNTIME_PARAMETERS = {"n_jobs", "device"}  # they change no result, so need no refit

ANY_SERIES = {
    "capability:multivariate": True,
    "capability:unequal_length": True,
    "capability:multithreading": True,
    "X_inner_type": ["np-list", "numpy3D"],
}


class Versioned:
    """Pickles carry the version of their format, and one from a later release is refused."""

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_format_version": FORMAT_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        if (version := state.pop("_format_version")) > FORMAT_VERSION:
            raise ValueError(
                f"this {type(self).__name__} was stored in format {version}, but this release of "
                f"aeon-ene reads formats up to {FORMAT_VERSION}; upgrade aeon-ene"
            )
        vars(self).update(state)


class FromProbabilities:
    """For a classifier whose prediction is its most probable class, the lowest on a tie."""

    def _predict(self: Any, X: Series) -> np.ndarray:
        return self.classes_[self._predict_proba(X).argmax(axis=1)]


def pass_runtime(owner: Any, member: Any) -> Any:
    """Give `member` those run-time parameters of `owner` that it has too."""
    shared = RUNTIME_PARAMETERS & member.get_params(deep=False).keys()
    return member.set_params(**{name: getattr(owner, name) for name in shared})


def tracked(owner: Any, stage: str) -> AbstractContextManager[None]:
    """If `owner` is verbose, the engine's jobs inside the block draw a bar."""
    return showing_progress(f"{type(owner).__name__} {stage}" if owner.verbose else None)


def progress(owner: Any, steps: Any, stage: str) -> Iterator[Any]:
    """Iterate; if `owner` is verbose, under a bar for the steps and one for the engine's tiles."""
    if not owner.verbose:
        yield from steps
        return
    with showing_progress("distances"):
        yield from progress_bar(steps, f"{type(owner).__name__} {stage}", len(steps))


class EngineEstimator(Versioned):
    """A mixin that goes before the aeon base class.

    It replaces aeon's input checks, which take longer than a query does, accept infinity and do
    not say which case is at fault.
    """

    metadata_: dict[str, Any]

    @property
    def _runtime(self: Any) -> Runtime:
        return Runtime(getattr(self, "device", "cpu"), self.n_jobs)

    def _check_parameters(self, X: Series) -> None:
        """Refuse what cannot be fitted to X. A model from an earlier fit is still whole here."""

    def _check_setup(self: Any, X: Series) -> None:
        self._runtime.check()
        self._check_parameters(X)

    def _start_fit(self: Any, X: Series) -> None:
        self.reset()
        lengths, channels = lengths_of(X if isinstance(X, list) else X[:1]), len(X[0])
        ragged = bool(lengths.min() < lengths.max())
        self.metadata_ = {
            "multivariate": channels > 1,
            "missing_values": False,
            "unequal_length": ragged,
            "n_cases": len(X),
            "n_channels": channels,
            "n_timepoints": None if ragged else int(lengths[0]),
        }
        self._n_jobs = thread_count(self.n_jobs)

    def _fit_setup(self: Any, X: Any, y: Any) -> tuple[Series, np.ndarray]:
        X = checked(X, copy=True)
        self._check_setup(X)
        earlier = dict(vars(self))
        try:
            self._start_fit(X)
            return X, np.array(self._check_y(y, len(X)))
        except (TypeError, ValueError):
            self.__dict__ = earlier
            raise

    def _preprocess_collection(self, X: Any, store_metadata: bool = True) -> Series:
        return checked(X, copy=False)

    def _check_shape(self, X: Series) -> None:
        if len(X[0]) != self.metadata_["n_channels"]:
            raise ValueError(
                f"X has {len(X[0])} channels, but the training data had "
                f"{self.metadata_['n_channels']}; X has the shape (cases, channels, time)"
            )

    def _queries(self: Any, X: Any) -> Series:
        """What `predict` does before it predicts."""
        self._check_is_fitted()
        X = self._preprocess_collection(X, store_metadata=False)
        self._check_shape(X)
        return X

    def predict_blocks(self, X: Any, method: str = "predict") -> Any:
        """Predict a Dask array of queries block by block, without collecting it.

        Returns a lazy Dask array. `method` is "predict" or "predict_proba".
        """
        from aeon_ene.estimators.out_of_core import predict_blocks

        return predict_blocks(self, X, method)

    def _fitted_members(self) -> list[Any]:
        return [*(getattr(self, "estimators_", None) or ()), *getattr(self, "_stacked", ())]

    def set_params(self, **params: Any) -> Any:
        """Set parameters. `n_jobs` and `device` also reach the members of a fitted ensemble."""
        super().set_params(**params)  # type: ignore[misc]
        if params.keys() & RUNTIME_PARAMETERS:
            for member in self._fitted_members():
                pass_runtime(self, member)
        return self
