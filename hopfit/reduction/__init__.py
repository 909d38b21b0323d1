"""Many samples to a few rows with the same sums of squares and products.

Rows are [G y], already multiplied by the square root of their weight.
"""
