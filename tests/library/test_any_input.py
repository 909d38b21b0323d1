"""Whatever comes in, the answer is a result or a refusal, and a refusal changes nothing."""

from contextlib import suppress

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

import hopfit
from hopfit import codec
from hopfit.fit import Fit
from hopfit.problem import Problem
from hopfit.state import State
from hopfit.tables.formats import ARROW, CSV, JSON, read_table
from hopfit.update import empty_state, update
from tests.helpers import CONSTANT, DATETIMES, arrow, assert_close, fitted, spec, split
from tests.library.test_bases import DEFINITIONS

terms = st.lists(st.sampled_from(list(DEFINITIONS)), min_size=1, max_size=3)
extremes = st.sampled_from([0, 1, 2, 3, 9, -1, 5e-324, 1e-200, 1e-20, 1.7e9, 1e60, -9e149, 9e149])
cells = extremes | st.floats(1, 9) | st.none()
positives = st.sampled_from([1e-149, 1e-9, 1, 1e9, 9e149])


@given(
    terms,
    st.fixed_dictionaries(
        {"column": st.just("t")},
        optional={"kind": st.just("datetime"), "step": positives, "max_gap": positives},
    ),
    st.fixed_dictionaries({}, optional={"loss": st.just("integral"), "weight": positives}),
    st.fixed_dictionaries(
        {},
        optional={
            "prior": st.fixed_dictionaries({"ridge": positives, "mean": extremes}),
            "row_weight": st.just("w"),
            "learner": st.just({"integrator": "rk4-direct"}),
        },
    ),
    st.lists(
        st.lists(st.fixed_dictionaries(dict.fromkeys("txyw", cells)), min_size=1, max_size=8),
        max_size=4,
    ),
    st.sampled_from([1, 1, 700]),
)
def test_extreme_values_never_poison_a_state(kinds, time, output, more, chunks, copies):
    basis = [DEFINITIONS[kind][0] for kind in kinds]
    try:
        problem = Problem(spec(*basis, time=time, outputs={"y": output}, **more))
    except hopfit.InvalidSpec:
        return
    state = empty_state(problem)
    for rows in chunks:
        with suppress(hopfit.HopfitError):
            change = update(problem, state, problem.read_chunk(rows * copies, overlap="allow"))
            Fit(problem, state).score("y", change.outputs["y"])
            state = codec.decode(codec.encode(change.state.settled()), State)
    output = state.outputs["y"]
    assert all(np.isfinite(block).all() for block in output.factor.blocks())
    assert np.isfinite(
        [output.tally.duration, output.tally.interval, output.tally.values.weight]
    ).all()
    fit = Fit(problem, state)
    fit.coefficients(), fit.riccati()
    assert fit.statistics()["y"].rows == state.rows
    assert len(fit.predict({"t": [0, 5, 1e9], "x": 1e100})["y"].mean) == 3


@given(st.integers(0, 2**32), terms, st.integers(1, 3000), st.floats(2, 8))
def test_fitted_values_are_least_squares_whatever_the_rank(seed, kinds, count, span):
    rng = np.random.default_rng(seed)
    t, x, y = rng.uniform(1, 1 + span, count), rng.normal(size=count), rng.normal(size=count)
    design = np.hstack([DEFINITIONS[kind][1](t, x) for kind in kinds])
    model_spec = spec(*(DEFINITIONS[kind][0] for kind in kinds))
    model = fitted(model_spec, *split({"t": t, "x": x, "y": y}, count // 3 + 1))
    mean = model.predict({"t": t, "x": x})["y"].mean
    assert not np.isnan(mean).any()
    scaled = design / np.maximum(np.linalg.norm(design, axis=0), 1e-300)
    directions, sizes, _ = np.linalg.svd(scaled, full_matrices=False)
    if not ((sizes > 1e-14) & (sizes < 1e-7)).any():  # Else the rank is a matter of opinion.
        kept = directions[:, sizes > 1e-10]
        assert_close(mean, kept @ (kept.T @ y), 1e-6)


BODIES = {
    CSV: b'# log\nt;y;note\n2024-01-01 00:00;1,5;"a"\n2024-01-01T01:00Z;NA;\n',
    JSON: b'[{"t": "2024-01-01T00:00Z", "y": 1.5}, {"t": 1700000000, "y": null}]',
    ARROW: arrow({"t": pa.array([1, None], pa.timestamp("s", "UTC")), "y": ["1.5", "NA"]}),
}


@given(st.integers(0, 2**32), st.sampled_from(list(BODIES)))
def test_damaged_bodies_are_read_or_refused(seed, media_type):
    rng = np.random.default_rng(seed)
    problem = Problem(spec(CONSTANT, time=DATETIMES | {"timezone": "Europe/Berlin"}))
    for _ in range(20):
        body = bytearray(BODIES[media_type])
        for place in rng.integers(0, len(body), 2):
            body[place] = rng.choice([rng.integers(256), rng.choice(body)])
        with suppress(hopfit.InvalidData):
            chunk = problem.read_chunk(read_table(bytes(body), media_type, problem.columns))
            assert len(chunk.inputs["t"]) == len(chunk.outputs["y"]) <= chunk.sent
