"""The four string kernels of Kubernát (2010). `aeon_ene.StringKernelSVC` classifies with them."""

from aeon_ene.strings.kernels import edit_kernel, ngram_kernel, subsequence_kernel, word_kernel

__all__ = ["edit_kernel", "ngram_kernel", "subsequence_kernel", "word_kernel"]
