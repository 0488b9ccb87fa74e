"""The members of a fitted ENEPlus, and their distances to its reference cases."""

from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from typing import Any, NamedTuple

import numpy as np

from aeon_ene import engine
from aeon_ene.distances import alignment_path
from aeon_ene.engine import Rows, Runtime
from aeon_ene.estimators.cases import Cases, Series, lengths_of, median_length, resampled, select
from aeon_ene.estimators.stored import State, from_plain, to_plain
from aeon_ene.measures.catalogue import Metric, resolve
from aeon_ene.similarity import resampling, standards
from aeon_ene.similarity.batch import Batch, Intake, end_to_end
from aeon_ene.similarity.channels import channel_weights
from aeon_ene.similarity.kernels import codes
from aeon_ene.similarity.recipe import CODES, RECIPE, SEEDED, VIEWS, View
from aeon_ene.similarity.resampling import Correction, at_rate
from aeon_ene.similarity.standards import Standard
from aeon_ene.similarity.supervision import Supervision
from aeon_ene.similarity.views import even_starts

_CELLS_FOR_A_SAMPLE = 600  # the DTW cells that take as long as one member's view of a sample


class Member(NamedTuple):
    """A view of series, the units of that view, and a distance between two views."""

    view: Any  # a `View`; its class is stored by its name in `VIEWS`
    standard: Standard
    distance: str
    params: dict[str, float]


def _profiles(views: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(views, np.float32).reshape(len(views), -1)


class _Coded:
    """A member's views of the references, as bytes."""

    def __init__(self, member: Member, views: np.ndarray):
        self.level, self.unit = (np.ravel(part).astype(np.float32) for part in member.standard)
        self.book = codes.codebook(*codes.encode(_profiles(views), self.level, self.unit))

    def squares(self, views: np.ndarray | None, runtime: Runtime) -> np.ndarray:
        if views is None:
            return codes.squared_distances(*codes.decode(self.book), *self.book, True)
        return codes.squares_from(_profiles(views), self.level, self.unit, *self.book)


class _Measured:
    """A member's views of the references, for a measure of the engine."""

    def __init__(self, member: Member, views: np.ndarray):
        self.standard, self.references = member.standard, Cases(member.standard(views))
        self.metric: Metric = resolve(member.distance, member.params)

    @engine.cached_attribute
    def _rows(self) -> Rows:
        return Rows(self.references.job(self.metric, None, np.float32))

    def squares(self, views: np.ndarray | None, runtime: Runtime) -> np.ndarray:
        if views is not None and len(views) == 1 and self._rows.suits(runtime):
            return self._rows(self.standard(views)[0])[None]
        queries = None if views is None else Cases(self.standard(views))
        return engine.matrix(self.references.job(self.metric, queries, np.float32), runtime)


def _viewed(member: Member, views: np.ndarray) -> _Coded | _Measured:
    return _Coded(member, views) if member.distance == CODES else _Measured(member, views)


def _view_references(references: Batch, member: Member, _: Runtime) -> _Coded | _Measured:
    return _viewed(member, member.view(references))


def _squares_within(_: None, viewed: _Coded | _Measured, runtime: Runtime) -> np.ndarray:
    return viewed.squares(None, runtime)


class _Training(NamedTuple):
    """What every member is fitted to."""

    references: Batch
    typical: np.ndarray  # the references that set the units and give the shapelets
    sample: Batch  # those
    channels: np.ndarray


def _fit_member(
    training: _Training, item: tuple[str, int], _: Runtime
) -> tuple[Member, _Coded | _Measured]:
    (name, seed), channels = item, training.channels
    design = RECIPE[name]
    view: View = design.view(training.sample, channels, np.random.RandomState(seed))
    views, params = view(training.references), {}
    if design.distance == "adtw":
        level, unit = standards.of_series(views[training.typical])
        # Two random points in standard units cost about `cost_exponent` for each channel.
        penalty = 0.16 * design.cost_exponent * float(channels.sum())
        params = {"window": 0.3, "warp_penalty": penalty, "cost_exponent": design.cost_exponent}
    else:
        level, unit = standards.of_entries(views[training.typical])
    if views.shape[1] > 1:  # the other views choose their channels by weight
        unit = unit / np.sqrt(channels)[:, None]
    member = Member(view, Standard(level, unit), design.distance, params)
    return member, _viewed(member, views)


class Members:
    """Members by name, and the references X that they measure against.

    A stored model holds the references as series. Their views are made again when first needed.
    """

    def __init__(self, by_name: dict[str, Member], intake: Intake, X: Series):
        self.by_name, self.intake, self.X = by_name, intake, X
        self._viewed: list[_Coded | _Measured] = []
        self._corrections: dict[tuple[str, int], Correction] = {}

    def to_state(self) -> State:
        kinds = {view: kind for kind, view in VIEWS.items()}
        return {
            "members": to_plain(self.by_name),
            "views": [kinds[type(member.view)] for member in self.by_name.values()],
            "intake": to_plain(self.intake),
            "X": self.X,
        }

    @classmethod
    def from_state(cls, state: State) -> "Members":
        members = from_plain(dict[str, Member], state["members"])
        for name, kind in zip(members, state["views"], strict=True):
            members[name] = members[name]._replace(view=from_plain(VIEWS[kind], members[name].view))
        return cls(members, from_plain(Intake, state["intake"]), state["X"])

    def ready(self, runtime: Runtime) -> "Members":
        """View the references, if this is the first use since the model was stored."""
        if not self._viewed:
            references, members = self.intake(self.X), list(self.by_name.values())
            work = _CELLS_FOR_A_SAMPLE * references.values.size * len(members)
            on_cpu = Runtime("cpu", runtime.n_jobs)
            self._viewed = list(engine.map(_view_references, references, members, on_cpu, work))
        return self

    def __call__(self, X: Series | None, runtime: Runtime) -> Iterator[np.ndarray]:
        """Each member's squared distances from X to the references, or for None among them."""
        viewed = self.ready(runtime)._viewed
        if X is None:
            work = 100 * len(self.X) ** 2 * len(viewed)
            return engine.map(_squares_within, None, viewed, runtime, work)
        pairs = zip(viewed, self._views(X))
        if len(X) == 1:  # all views first, since a pass over the references empties the cache
            return iter([own.squares(views, runtime) for own, views in list(pairs)])
        return (own.squares(views, runtime) for own, views in pairs)

    def _views(self, X: Series) -> Iterator[np.ndarray]:
        batch, resampled_from = self.intake(X), {}
        if self.intake.resample and (isinstance(X, list) or X.shape[2] != self.intake.length):
            rates = resampling.rates(lengths_of(X), self.intake.length)
            resampled_from = {rate: rates == rate for rate in set(rates.tolist()) - {0}}
        for name, member in self.by_name.items():
            views = member.view(batch)
            if member.distance != "adtw":  # an outline is too coarse to show the rate
                for rate, cases in resampled_from.items():
                    views[cases] = self._correction(name, rate)(views[cases])
            yield views

    def aligned(
        self, name: str, query: np.ndarray, reference: int
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A query, a reference, and the pairs of their samples that a member's warping joins."""
        member, both = self.by_name[name], [query, self.X[reference]]
        if member.distance != "adtw":
            return both[0], both[1], np.empty((0, 2), int)
        views = member.standard(member.view(self.intake(both)))
        path = np.array(alignment_path(views[0], views[1], member.distance, **member.params)[0])
        edges = np.append(member.view.starts, self.intake.length)
        middles = (edges[:-1] + edges[1:] - 1) // 2
        pieces = (path + member.view.slopes).clip(max=len(middles) - 1)
        first, second = resampled(both, self.intake.length)
        return first, second, middles[pieces]

    def _correction(self, name: str, rate: int) -> Correction:
        if (name, rate) not in self._corrections:
            some, member = self.X[even_starts(len(self.X), resampling.CASES)], self.by_name[name]
            before, after = (member.view(self.intake(X)) for X in (some, at_rate(some, rate)))
            if Runtime().halt[0]:  # the views may be unfinished
                raise CancelledError
            self._corrections[name, rate] = Correction.of(before, after, member.standard.unit)
        return self._corrections[name, rate]


def fit_members(
    names: Sequence[str],
    X: Series,
    references: np.ndarray,
    known: Supervision,
    random: np.random.RandomState,
    runtime: Runtime,
) -> tuple[Members, np.ndarray]:
    """The members called `names` on the cases `references` of X, and the weight of each channel."""
    seeds = dict(zip(SEEDED, random.randint(2**31 - 1, size=len(SEEDED)), strict=True))
    known, chosen = known.take(references), select(X, references)
    typical, lengths = known.typical(random), lengths_of(X)
    units = standards.of_channels(*end_to_end(select(chosen, typical)))
    intake = Intake(units, median_length(chosen), bool(lengths.min() == lengths.max()))
    sample = intake(select(chosen, typical))
    channels = channel_weights(sample, known.take(typical))
    training = _Training(intake(chosen), typical, sample, channels)
    work = _CELLS_FOR_A_SAMPLE * training.references.values.size * len(names)
    items, on_cpu = [(name, seeds.get(name, 0)) for name in names], Runtime("cpu", runtime.n_jobs)
    fitted, viewed = zip(*engine.map(_fit_member, training, items, on_cpu, work), strict=True)
    members = Members(dict(zip(names, fitted, strict=True)), intake, chosen)
    members._viewed = list(viewed)
    return members, channels
