import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import hopfit
from hopfit import codec
from hopfit.problem import Problem
from hopfit.update import empty_state, update
from tests.helpers import (
    BASE,
    BASE_Q,
    BASE_SPEC,
    CONSTANT,
    DATETIMES,
    assert_close,
    fitted,
    harmonic,
    linear,
    polynomial,
    spec,
    values,
)


def test_the_library_loads_no_server():
    program = f"""if True:
        import sys, hopfit
        model = hopfit.Model({BASE_SPEC})
        model.update({BASE})
        model.predict({BASE})
        print({{"fastapi", "redis", "app", "schemas", "workers"}} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


@pytest.mark.parametrize("time", ["t", DATETIMES])
def test_a_model_with_no_data_answers_null(time):
    model = hopfit.Model(spec(polynomial(1), harmonic(5), time=time))
    assert np.isnan(values(model)).all()
    assert np.isnan(model.state().P).all()
    assert np.isnan(model.predict({"t": [0, 1]})["y"].mean).all()
    assert model.statistics()["y"].rows == 0
    assert "no data yet" in model.coefficients().notes[0]


def test_predictions_repeat_a_lone_value_and_keep_row_order():
    model = fitted(spec(linear("a", "b")), {"t": [0, 1], "a": [1, 0], "b": [0, 1], "y": [2, 10]})
    assert_close(model.predict({"a": [3, None, 1], "b": 1})["y"].mean, [16, np.nan, 12])
    assert len(model.predict({"a": [], "b": []})["y"].mean) == 0
    with pytest.raises(hopfit.InvalidInput, match="level"):
        model.predict({"a": 1, "b": 1}, level=95)


def test_the_model_shares_no_memory_with_its_caller():
    table = {name: np.array(column, float) for name, column in BASE.items()}
    model = fitted(BASE_SPEC, table)
    assert table["y"].tolist() == BASE["y"]
    table["y"][:] = table["t"][:] = 0
    values(model)[:] = 0
    model.state().q[:] = 0
    assert_close(values(model), BASE_Q)


def test_threads_lose_no_update():
    model = hopfit.Model(spec(CONSTANT, ridge=1))
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda t: (model.update({"t": t, "y": 1}), values(model)), range(200)))
    assert_close(values(model), [200 / 201])


def test_state_and_memory_stay_flat(rng):
    problem = Problem(spec(polynomial(1), harmonic(1e5, order=10), time={"column": "t", "step": 1}))
    state, sizes, memory = empty_state(problem), [], []
    tracemalloc.start()
    for index in range(200):
        t = np.arange(5000.0) + 5000 * index
        state = update(problem, state, problem.read_chunk({"t": t, "y": np.sin(t)})).state
        if index in (19, 199):
            state = state.settled()
            sizes.append(len(codec.encode(state)))
            memory.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert sizes[1] - sizes[0] < 16
    assert memory[1] - memory[0] < 100_000
