"""Run classifiers over data sets, store the results, and report on them."""

from aeon_ene.benchmarking.datasets import Dataset, load_dataset
from aeon_ene.benchmarking.experiments import compare

__all__ = ["Dataset", "compare", "load_dataset"]
