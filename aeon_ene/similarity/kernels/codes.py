"""Squared Euclidean distances between profiles that are rounded to signed bytes, or *codes*.

Codes take a quarter of the memory of float32, and a processor multiplies twice as many at once.
Their sums are exact, so a distance does not depend on the batch, the threads or the processor.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from aeon_ene.engine import VECTOR_BYTES, Memory, Symbol, compiled, fold, round_up, traced

# A code has STEPS to a standard unit near 0. Past _KNEE units it grows as the square root, so that
# outliers keep their order, up to 26 units, without ruling the distance.
STEPS, _KNEE = 25, 1.0
_LARGEST = 127
_LANES = VECTOR_BYTES // 4  # references in a block
_QUERIES = 5  # that share each load of a block, with their sums in registers


class Codebook(NamedTuple):
    """The codes of the references, in blocks of lanes."""

    blocks: np.ndarray  # (blocks, pairs of entries, lanes, 2)
    norms: np.ndarray  # squared


@compiled
def encode(profiles: np.ndarray, level: np.ndarray, unit: np.ndarray) -> tuple[np.ndarray, ...]:
    """The codes of float32 profiles, padded to whole pairs, and their squared norms."""
    count, size = profiles.shape
    codes, norms = np.zeros((count, size + size % 2), np.int16), np.zeros(count, np.int64)
    steps, largest = np.float32(STEPS), np.float32(_LARGEST)
    one, bend = np.float32(1), np.float32(_KNEE**-2)
    for case in range(count):
        profile, code, norm = profiles[case], codes[case], 0
        for k in range(size):
            score = (profile[k] - level[k]) / unit[k]
            value = np.rint(steps * score / np.sqrt(np.sqrt(one + bend * score * score)))
            code[k] = np.int32(min(max(value, -largest), largest))
        for k in range(size):
            norm += code[k] * code[k]
        norms[case] = norm
    return codes, norms


def codebook(codes: np.ndarray, norms: np.ndarray) -> Codebook:
    padded = np.zeros((round_up(len(codes), _LANES), codes.shape[1]), np.int8)
    padded[: len(codes)] = codes
    pairs = padded.view(np.int16).reshape(-1, _LANES, codes.shape[1] // 2)
    blocks = np.ascontiguousarray(pairs.transpose(0, 2, 1))
    return Codebook(blocks[..., None].view(np.int8), norms)


def decode(book: Codebook) -> tuple[np.ndarray, np.ndarray]:
    """What `codebook` was given."""
    pairs = np.ascontiguousarray(book.blocks.view(np.int16)[..., 0].transpose(0, 2, 1))
    codes = pairs.view(np.int8).reshape(len(pairs) * _LANES, -1)
    return codes[: len(book.norms)].astype(np.int16), book.norms


def _products(codes: Memory, size: Symbol, block: Memory, out: Memory, queries: int) -> None:
    """The dot products of the first few `codes` with the references of a block."""
    half = _LANES // 2

    def add_pair(pair: Symbol, totals: Sequence[Symbol]) -> list[Symbol]:
        # In this form LLVM finds the instruction that multiplies pairs and adds within each.
        sides = [out.constant(block.load((2 * pair + h) * _LANES, _LANES), _LANES) for h in (0, 1)]
        sums = []
        for query in range(queries):
            two = codes.load(query * size + 2 * pair, 2)
            spread = out.constant(two.shuffle(two, [0, 1] * half), _LANES)
            for side in sides:
                terms = spread * side
                even, odd = (terms.shuffle(terms, range(k, _LANES, 2)) for k in (0, 1))
                sums.append(even + odd)
        return [total + term for total, term in zip(totals, sums, strict=True)]

    totals = fold(0, size / 2, [out.constant(0, half)] * (2 * queries), add_pair)
    for position, total in enumerate(totals):
        out.store(position * half, total)


@traced
def _several(codes: Memory, size: Symbol, block: Memory, out: Memory) -> None:
    _products(codes, size, block, out, _QUERIES)


@traced
def _one(codes: Memory, size: Symbol, block: Memory, out: Memory) -> None:
    _products(codes, size, block, out, 1)


@compiled
def squared_distances(
    codes: np.ndarray, norms: np.ndarray, blocks: np.ndarray, own_norms: np.ndarray, same: bool
) -> np.ndarray:
    """From each of `codes` to each reference of a `Codebook`. If `same`, half is mirrored."""
    count, size = codes.shape
    out = np.empty((count, len(own_norms)), np.float32)
    products = np.empty(_QUERIES * _LANES, np.int32)
    for number in range(len(blocks)):
        first, query = number * _LANES, 0
        stop = min(first + _LANES, count) if same else count
        while query < stop:
            if query + _QUERIES <= count:
                _several(codes[query:], size, blocks[number], products)
                done = _QUERIES
            else:
                _one(codes[query:], size, blocks[number], products)
                done = 1
            for row in range(done):
                norm, line = norms[query + row], np.uint64(query + row)
                for lane in range(min(_LANES, len(own_norms) - first)):
                    place = np.uint64(first + lane)  # unsigned, so it needs no test of its sign
                    product = products[np.uint64(row * _LANES + lane)]
                    out[line, place] = norm + own_norms[place] - 2 * product
            query += done
    if same:
        for row in range(count):
            for column in range(row):
                out[row, column] = out[column, row]
    return out


@compiled
def squares_from(
    profiles: np.ndarray, level: np.ndarray, unit: np.ndarray, blocks: np.ndarray, norms: np.ndarray
) -> np.ndarray:
    """From float32 profiles to each reference of a `Codebook`, in one call."""
    codes, query_norms = encode(profiles, level, unit)
    return squared_distances(codes, query_norms, blocks, norms, np.bool_(False))
