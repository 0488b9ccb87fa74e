"""Files and frames in.

Every estimator imports this package, so what needs pandas loads on first use.
"""
