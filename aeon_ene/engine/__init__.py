"""How distances are computed. The engine never names a measure.

``intake`` checks input and copies it into a `Collection`. ``jobs`` cuts a matrix or a search
into tiles, ``workers`` runs them on threads or a cluster, and a back end (``cpu`` or ``cuda``)
computes each one. Both back ends compile a measure through ``tracing`` into the one ``sweep``,
so float64 results have the same bits on every path. docs/architecture.md has the full picture.
"""
