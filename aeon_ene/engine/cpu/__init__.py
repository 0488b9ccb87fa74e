"""The CPU back end, with one pair in each SIMD lane."""
