"""hopfit.Model beside river's BayesianLinearRegression, checked against plain QR."""

import time

import numpy as np
import pandas as pd
from river.linear_model import BayesianLinearRegression
from scipy.linalg import lapack, solve_triangular

from tests.helpers import CONSTANT, fitted, harmonic, linear, spec, split, values, waves

CHUNK = 10_000
rng = np.random.default_rng(1)


def timed(work, repeats=1):
    """The median time, and the result."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - started)
    return np.median(seconds), result


def peer_and_oracle(chunks, design):
    """river's times to build the design matrix and to learn, and plain QR's coefficients."""
    peer, building, learning, triangle = BayesianLinearRegression(), 0, 0, None
    for chunk in chunks:
        seconds, frame = timed(lambda chunk=chunk: pd.DataFrame(design(chunk)))
        building += seconds
        learning += timed(lambda c=chunk, f=frame: peer.learn_many(f, pd.Series(c["y"])))[0]
        rows = np.column_stack((frame, chunk["y"]))
        if triangle is None:
            triangle = np.diag([1.0] * frame.shape[1] + [0.0])  # Ridge 1, as river's prior is.
        triangle = lapack.dtpqrt(0, min(16, len(triangle)), triangle, rows)[0]
    return building, learning, solve_triangular(triangle[:-1, :-1], triangle[:-1, -1])


def ours(model_spec, chunks, exact=None):
    seconds, result = timed(lambda: values(fitted(model_spec, *chunks)), repeats=5)
    if exact is None:
        return seconds, ""
    error = np.abs(result - exact).max() / np.abs(exact).max()
    assert error < 1e-10, error
    return seconds, f"{error:.0e}"


def harmonics():
    print("\n10⁶ samples at random times; seconds")
    print("| n | cycles | loss | hopfit | river | ratio | learn_many alone | error |")
    t = np.sort(rng.uniform(0, 100, 10**6))
    chunks = list(split({"t": t, "y": np.sin(t) + rng.normal(size=len(t))}, CHUNK))
    for order, period in ((150, 100), (150, 10), (8, 1), (8, 0.004)):

        def design(chunk, order=order, period=period):
            return np.column_stack((np.ones(CHUNK), waves(chunk["t"] % period, period, order)))

        building, learning, exact = peer_and_oracle(chunks, design)
        for loss in ("sum", "integral"):
            model_spec = spec(CONSTANT, harmonic(period, order=order), ridge=1, loss=loss)
            seconds, error = ours(model_spec, chunks, exact if loss == "sum" else None)
            print(
                f"| {2 * order + 1} | {100 / period * order:,.0f} | {loss} | {seconds:.2f} "
                f"| {building + learning:.2f} | {(building + learning) / seconds:.1f} "
                f"| {learning / seconds:.1f} | {error} |"
            )


def features():
    print("\nFeature columns; rows a second")
    print("| n | hopfit | river | ratio | error |")
    for size, count in ((8, 10**6), (32, 10**6), (128, 200_000), (301, 100_000)):
        names = [f"x{k}" for k in range(size)]
        table = dict(zip([*names, "y"], rng.normal(size=(size + 1, count)), strict=True))
        chunks = list(split(table, CHUNK))
        _, learning, exact = peer_and_oracle(
            chunks, lambda c, names=names: {n: c[n] for n in names}
        )
        seconds, error = ours(spec(linear(*names), time=None, ridge=1), chunks, exact)
        print(
            f"| {size} | {count / seconds:,.0f} | {count / learning:,.0f} "
            f"| {learning / seconds:.1f} | {error} |"
        )


def single_rows():
    print("\nOne row a call; microseconds")
    print("| n | hopfit | river's learn_one | ratio |")
    for size in (8, 128):
        names = [f"x{k}" for k in range(size)]
        rows = [
            dict(zip(names, row, strict=True)) for row in rng.normal(size=(1000, size)).tolist()
        ]
        peer = BayesianLinearRegression()
        theirs, _ = timed(lambda peer=peer, rows=rows: [peer.learn_one(row, 1.0) for row in rows])
        seconds, _ = ours(
            spec(linear(*names), time=None, ridge=1), [row | {"y": 1.0} for row in rows]
        )
        print(f"| {size} | {seconds * 1000:.0f} | {theirs * 1000:.0f} | {theirs / seconds:.2f} |")


if __name__ == "__main__":
    harmonics()
    features()
    single_rows()
