"""The library's stated limits. docs/spec.md lists them for users."""

# Squares of smaller numbers, and their sums, fit in a float.
MAX_MAGNITUDE = 1e150
# Over all outputs. A factor of this size is 17 MB and takes about a second to solve.
MAX_COEFFICIENTS = 2048
MAX_OUTPUTS = 256
# Past this, powers of x lose all their digits; `chebyshev` does not.
MAX_POLYNOMIAL_DEGREE = 24
MAX_SPLINE_DEGREE = 7
MAX_FORMULA_LENGTH = 1000
MAX_FORMULA_DEPTH = 50
# Enough for a year of hourly readings sent one at a time in random order; 64 KB an output.
MAX_STRETCHES = 4096
MAX_RECEIPTS = 100_000
