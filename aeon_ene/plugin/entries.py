"""Our distances, as entries of aeon's tables."""

from types import ModuleType

from aeon_ene.plugin.lazy import TableFunction

# aeon's name for each: (the prefix of its functions in `aeon_ene.distances`, its nearest relative)
DISTANCES = {"cid": ("cid", "euclidean"), "crd": ("crd", "euclidean"), "ene_ddtw": ("ddtw", "ddtw")}

# aeon tests every entry against a list of results on its example series: two of equal length, then
# one of unequal lengths and one of unequal channel counts. None is for a pair that we refuse.
_RESULTS = {"cid": [1.066698067254474] * 2, "crd": [1.3789719805950307] * 2}


def register_distances(tables: ModuleType) -> None:
    for name, (prefix, relative) in DISTANCES.items():
        if name in tables.DISTANCES_DICT:
            continue
        model, elastic = tables.DISTANCES_DICT[relative], relative in tables.ELASTIC_DISTANCES
        entry = {**model, "name": name, "unequal_support": elastic}
        for key in "distance", "pairwise_distance":
            entry[key] = TableFunction("aeon_ene.distances", f"{prefix}_{key}")
            if elastic:  # aeon also reads support for unequal lengths off the annotations
                entry[key].__annotations__ = model[key].__annotations__
        tables.DISTANCES.append(entry)
        tables.DISTANCES_DICT[name] = entry
        for names in (
            tables.PAIRWISE_DISTANCE,
            tables.COST_MATRIX,
            tables.ALIGNMENT_PATH,
            tables.SYMMETRIC_DISTANCES,
            tables.ELASTIC_DISTANCES,
            tables.POINTWISE_DISTANCES,
        ):
            if relative in names:
                names.append(name)
        tables.SINGLE_POINT_NOT_SUPPORTED_DISTANCES.append(name)  # each looks along time
        if elastic:
            tables.UNEQUAL_LENGTH_SUPPORT_DISTANCES.append(name)


def register_expected_results(module: ModuleType) -> None:
    expected = module._expected_distance_results
    expected.update(_RESULTS, ene_ddtw=[*expected["ddtw"][:3], None])
