"""Fast, exact distance-based time series classification for aeon and sktime.

Names load on first use, because aeon imports this package whenever it is installed.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from aeon_ene import plugin
from aeon_ene.plugin import accelerate

if TYPE_CHECKING:
    from aeon_ene.classification.eaiw import EAIWClassifier
    from aeon_ene.classification.elastic_ensemble import FastElasticEnsemble
    from aeon_ene.classification.ene import ENEClassifier
    from aeon_ene.classification.ene_plus import ENEPlusClassifier
    from aeon_ene.classification.neighbors import FastKNeighborsClassifier
    from aeon_ene.classification.shapelet_evidence import ShapeletEvidenceClassifier
    from aeon_ene.classification.string_kernel import StringKernelClassifier
    from aeon_ene.clustering.ene_plus import ENEPlusClusterer
    from aeon_ene.clustering.fast_kmeans import FastKMeans
    from aeon_ene.clustering.sampled_kmeans import SampledKMeans
    from aeon_ene.regression.ene_plus import ENEPlusRegressor
    from aeon_ene.regression.neighbors import FastKNeighborsRegressor
    from aeon_ene.strings.svc import StringKernelSVC
    from aeon_ene.transformations.gaps import GapFiller
    from aeon_ene.transformations.neighbors import NeighborsTransformer

__version__ = "0.2.0"

__all__ = [
    "EAIWClassifier",
    "ENEClassifier",
    "ENEPlusClassifier",
    "ENEPlusClusterer",
    "ENEPlusRegressor",
    "FastElasticEnsemble",
    "FastKMeans",
    "FastKNeighborsClassifier",
    "FastKNeighborsRegressor",
    "GapFiller",
    "NeighborsTransformer",
    "SampledKMeans",
    "ShapeletEvidenceClassifier",
    "StringKernelClassifier",
    "StringKernelSVC",
    "accelerate",
]


def __getattr__(name: str) -> type:
    if name not in plugin.ESTIMATORS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    home, _ = plugin.ESTIMATORS[name]
    return getattr(import_module(home), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


plugin.attach_to_aeon()
