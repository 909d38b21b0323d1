"""The figures behind the tests of certified digits and of interval coverage."""

import numpy as np

from tests.library import test_intervals, test_nist

if __name__ == "__main__":
    print("| Set | Coefficients | Standard errors |")
    for name in test_nist.BASES:
        worst = np.min(
            [test_nist.kept_digits(name, size) for size in test_nist.CHUNK_SIZES], axis=0
        )
        print(f"| {name} | {worst[0]:.1f} | {worst[1]:.1f} |")
    for setting in test_intervals.SETTINGS:
        shares = test_intervals.coverage(*setting, np.random.default_rng(7))
        print(f"{setting[0]}: 95% intervals cover {shares.min():.1%} to {shares.max():.1%}")
