"""The string kernels on Reuters4/train.tsv and test.tsv (label, tab, text), on one thread.

The section `peer` needs the environment of requirements-peers.txt.
"""

from functools import partial
from pathlib import Path

import numpy as np
from sklearn.svm import SVC

from aeon_ene import StringKernelSVC
from aeon_ene.strings import subsequence_kernel
from aeon_ene.strings.kernels import make_kernel

from harness import fastest, header, main, once, row, seconds, times


def reuters(folder, split):
    lines = (Path(folder) / "Reuters4" / f"{split}.tsv").read_text("utf-8").splitlines()
    labels, texts = zip(*(line.split("\t", 1) for line in lines))
    return list(texts), np.array(labels)


def classification(folder):
    (X, y), (queries, truth) = reuters(folder, "train"), reuters(folder, "test")
    header(
        "Kernel",
        "Accuracy",
        "Fit",
        "Support vectors",
        "Predict from them",
        "Predict from a precomputed matrix",
    )
    for name, limit in (
        ("words", None),
        ("ngram", None),
        ("subsequence", None),
        ("edit", None),
        ("edit", 300),
    ):
        StringKernelSVC(name).fit(X[::40], y[::40]).predict(queries[:2])
        fit, model = once(partial(StringKernelSVC(name, max_length=limit).fit, X, y))
        predict, found = once(partial(model.predict, queries))
        kernel = make_kernel(name, [text[:limit] for text in X], 4, None)
        svc = SVC(C=10, kernel="precomputed", break_ties=True).fit(kernel(None), y)
        whole, expected = once(lambda: svc.predict(kernel([text[:limit] for text in queries])))
        np.testing.assert_array_equal(found, expected)
        label = name + ", `max_length=None`" * (name == "edit" and limit is None)
        vectors = f"{len(model.support_)} of {len(X)}"
        row(
            label,
            f"{np.mean(found == truth):.3f}",
            seconds(fit),
            vectors,
            seconds(predict),
            seconds(whole),
        )


def peer(folder):
    """strkernels sums over all orders up to its `maxlen`, so one order is a difference of two."""
    from strkernels import SubsequenceStringKernel

    def theirs(X, Y, order):
        return SubsequenceStringKernel(normalizer=None, maxlen=order, ssk_lambda=0.5)(X, Y)

    header("Subsequence kernel, 48 × 48 texts", "aeon-ene", "strkernels", "Ratio")
    texts = np.array(reuters(folder, "train")[0])
    X, Y = np.random.default_rng(0).permutation(texts)[:96].reshape(2, 48)
    for order in 3, 4, 5:
        ours, found = fastest(partial(subsequence_kernel, X, Y, order=order))
        elapsed, _ = once(partial(theirs, X, Y, order))
        some = np.concatenate([X[:4], Y[:4]])
        raw = theirs(some, some, order) - theirs(some, some, order - 1)
        np.testing.assert_allclose(
            found[:4, :4], (raw / np.sqrt(np.outer(*[raw.diagonal()] * 2)))[:4, 4:], rtol=1e-6
        )
        row(f"Order {order}", seconds(ours), seconds(elapsed), times(elapsed / ours))


if __name__ == "__main__":
    main(__doc__, classification, peer)
