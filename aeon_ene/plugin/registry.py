"""Our estimators, and where aeon lists each."""

_CLASSIFIERS = "aeon.classification.distance_based"
_REGRESSORS = "aeon.regression.distance_based"

# name: (the module that defines it, the aeon module that lists it)
ESTIMATORS = {
    "ENEClassifier": ("aeon_ene.classification.ene", _CLASSIFIERS),
    "ENEPlusClassifier": ("aeon_ene.classification.ene_plus", _CLASSIFIERS),
    "EAIWClassifier": ("aeon_ene.classification.eaiw", _CLASSIFIERS),
    "ShapeletEvidenceClassifier": (
        "aeon_ene.classification.shapelet_evidence",
        "aeon.classification.shapelet_based",
    ),
    "StringKernelClassifier": (
        "aeon_ene.classification.string_kernel",
        "aeon.classification.dictionary_based",
    ),
    "StringKernelSVC": ("aeon_ene.strings.svc", "aeon.classification.dictionary_based"),
    "SampledKMeans": ("aeon_ene.clustering.sampled_kmeans", "aeon.clustering"),
    "FastElasticEnsemble": ("aeon_ene.classification.elastic_ensemble", _CLASSIFIERS),
    "FastKNeighborsClassifier": ("aeon_ene.classification.neighbors", _CLASSIFIERS),
    "FastKNeighborsRegressor": ("aeon_ene.regression.neighbors", _REGRESSORS),
    "ENEPlusRegressor": ("aeon_ene.regression.ene_plus", _REGRESSORS),
    "ENEPlusClusterer": ("aeon_ene.clustering.ene_plus", "aeon.clustering"),
    "FastKMeans": ("aeon_ene.clustering.fast_kmeans", "aeon.clustering"),
    "GapFiller": ("aeon_ene.transformations.gaps", "aeon.transformations.collection"),
    "NeighborsTransformer": (
        "aeon_ene.transformations.neighbors",
        "aeon.transformations.collection",
    ),
}
