"""The fusion rule."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from aeon_ene.classification import evidence

import naive


def test_the_papers_example():
    sources = [[0.64, 0.18, 0.09, 0.09], [0.81, 0.095, 0.048, 0.048], [0.49, 0.255, 0.127, 0.127]]
    fused = evidence.fuse(np.array(sources)[:, None])
    np.testing.assert_allclose(fused, [[0.9540, 0.0351, 0.0095, 0.0014]], atol=1e-4)


def test_the_papers_masses_and_conflict_rules():
    masses = evidence.ranked(np.array([[2, 0, 1, 3, 4]]), 0.8)
    np.testing.assert_allclose(masses, [[0.18, 0.09, 0.64, 0.045, 0.045, 0]])
    np.testing.assert_allclose(evidence.without_small(masses), [[0.18, 0, 0.64, 0, 0, 0.18]])
    np.testing.assert_allclose(evidence.ranked(np.array([[0, 1]]), 0.7), [[0.49, 0.51, 0]])
    accuracies = np.array([0.8, 0.4, 0.25])
    assert evidence.credible(accuracies, 0.25, paper=True).tolist() == [0]
    assert evidence.credible(accuracies, 0.25).tolist() == [0, 1]
    assert evidence.credible(accuracies[1:], 0.5).tolist() == [0]


@given(seed=st.integers(0, 1000), sources=st.integers(1, 6), classes=st.integers(2, 5))
def test_fusion_is_dempsters_rule(seed, sources, classes):
    masses = np.random.default_rng(seed).dirichlet(np.ones(classes + 1), (sources, 1))
    fused = evidence.fuse(masses)
    np.testing.assert_allclose(fused[0], naive.dempster(masses[:, 0]), rtol=1e-9)
    assert (evidence.belief(fused) <= evidence.pignistic(fused)).all()
    assert (evidence.pignistic(fused) <= evidence.plausibility(fused)).all()


def test_total_conflict_and_hundreds_of_certain_sources():
    first, second = (evidence.discounted(np.eye(3)[[k]], 1.0) for k in (0, 1))
    np.testing.assert_allclose(
        evidence.pignistic(evidence.fuse([first, second])), [[0.5, 0.5, 0]], atol=1e-8
    )
    many = evidence.fuse([first] * 400 + [second] * 401)
    np.testing.assert_allclose(evidence.pignistic(many), [[0, 1, 0]], atol=1e-8)
