"""The similarities under ENEPlus's classifier, regressor and clusterer.

From series to a prediction:

- `batch` lays series out once, in standard units. `channels` weighs their channels.
- `views`, `shapelets` and `subsequences` turn each series into an array, and `recipe` names them.
- `members` takes the distance between two such views, and `resampling` corrects a query's view.
- `blend` adds the members' distances up to one similarity, a kernel.
- `ridge` regresses on that kernel, and `calibration` turns its scores into probabilities.
- `quietness` finds the queries that distances would wrongly take for ordinary.
- `stacking` joins the last four, for the members of ENEPlus or any others.
- `estimator` is what the three estimators share, and `explanations` traces a prediction.

`supervision` holds the targets, groups and weights, and `kernels` the compiled loops.
"""
