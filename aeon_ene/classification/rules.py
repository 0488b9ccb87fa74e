"""How an ensemble weighs its members, and combines their class probabilities."""

from collections.abc import Sequence

import numpy as np

from aeon_ene.classification import evidence

# The power of the training accuracy that each rule weighs a member by.
POWERS = {"proportional": 1, "cawpe": 4, "evidence": 1, "stacked": 4}
RULES = "best", *POWERS


def shares(amounts: np.ndarray) -> np.ndarray:
    """The amounts scaled to sum to 1, or equal shares if all are zero."""
    total = amounts.sum()
    return amounts / total if total > 0 else np.full(len(amounts), 1 / len(amounts))


def weights(rule: str, error_rates: np.ndarray) -> np.ndarray:
    """The paper's weight is a member's share of the errors, so under "best" less is better."""
    return shares(error_rates if rule == "best" else (1 - error_rates) ** POWERS[rule])


def voters(rule: str, error_rates: np.ndarray, n_classes: int) -> np.ndarray:
    """The members whose answers the rule uses. The earlier member wins a tie."""
    if rule == "best":
        return np.array([error_rates.argmin()])
    if rule == "evidence":
        return evidence.credible(1 - error_rates, 1 / n_classes)
    return np.flatnonzero(weights(rule, error_rates))


def weighted_vote(votes: Sequence[np.ndarray], amounts: np.ndarray) -> np.ndarray:
    """Sums before it divides, as aeon does, so that tied classes stay tied."""
    amounts = amounts if amounts.any() else np.ones(len(amounts))
    total = sum(vote * amount for vote, amount in zip(votes, amounts, strict=True))
    return np.asarray(total) / sum(amounts)


def combine(rule: str, votes: Sequence[np.ndarray], error_rates: np.ndarray) -> np.ndarray:
    """The class probabilities, from the probabilities and error rates of the `voters`."""
    if rule == "best":
        return votes[0]
    if rule == "evidence":
        masses = [evidence.discounted(v, 1 - e) for v, e in zip(votes, error_rates, strict=True)]
        return evidence.pignistic(evidence.fuse(masses))
    return weighted_vote(votes, weights(rule, error_rates))
