import re
from datetime import timedelta

import pytest

import hopfit
from tests.helpers import BASE, CONSTANT, DATETIMES, fitted, harmonic, polynomial, spec
from tests.library.test_bases import DEFINITIONS


def formula(text):
    return spec({"type": "expression", "terms": [text]})


REFUSED = [
    (spec(CONSTANT, colour="red"), "colour: unknown key"),
    (spec(CONSTANT, half_life=3), "half_life"),
    (spec(CONSTANT, segments={"length": 1}), "segments"),
    (spec(CONSTANT, where={"a": 1}), "where"),
    (spec(CONSTANT, outputs={"y": {"operator": "u"}}), "outputs.y.operator"),
    (spec(CONSTANT, prior={"l1": 1}), "prior.l1"),
    (spec(CONSTANT, time={"column": "t", "max_jump": 1}), "time.max_jump"),
    (spec(CONSTANT, learner={"type": "heavy_ball"}), "learner.type"),
    (spec(CONSTANT, loss="hold"), "outputs.y.loss"),
    (spec(CONSTANT, ridge="auto"), "prior.ridge: must be a number"),
    (spec(CONSTANT, ridge=-1), "not negative"),
    (spec(CONSTANT, ridge=float("nan")), "prior.ridge"),
    (spec(CONSTANT, ridge=True), "prior.ridge"),
    (spec(CONSTANT, ridge=[1, 2]), "has 2 value(s)"),
    (spec(CONSTANT, prior={"mean": [1]}), "needs a `ridge`"),
    (spec(CONSTANT, prior={"A": [[1, 2]]}), "row of prior.A"),
    (spec(CONSTANT, prior={"A": [[1]], "b": [1, 2]}), "prior.b"),
    (spec(CONSTANT, outputs={"y": {"weight": 0}}), "greater than 0"),
    (spec(CONSTANT, outputs={}), "outputs"),
    (spec(CONSTANT, outputs={"t": {}}), "both an output and an input"),
    (spec(CONSTANT, time=None, loss="integral"), "needs `time`"),
    (spec(CONSTANT, time={"column": "t", "step": "1 fortnight"}), "not a duration"),
    (spec(CONSTANT, time={"column": "t", "step": 0}), "must be positive"),
    (spec(CONSTANT, time={"column": "t", "step": 2, "max_gap": 1}), "max_gap"),
    (spec(CONSTANT, time={"column": "t", "format": "%Y"}), "datetime"),
    (spec(CONSTANT, time=DATETIMES | {"format": "%Y %Y"}), "time.format"),
    (spec(CONSTANT, time=DATETIMES | {"timezone": "../../etc/passwd"}), "not a time zone"),
    (spec(), "basis"),
    (spec({"type": "wavelet"}), "wavelet"),
    (spec(polynomial(1.5)), "degree"),
    (spec(polynomial(1, origin="2024-01-01")), "holds numbers"),
    (spec(polynomial(1, origin="soon"), time=DATETIMES), "ISO 8601"),
    (spec(harmonic("1d", of="x")), "not the time column"),
    (spec(harmonic(2, 2.0)), "twice"),
    (spec(harmonic(1, order=10**12)), "limit is 2,048"),
    (spec({"type": "sine", "of": "t", "domain": [1, 1], "order": 1}), "low below high"),
    (spec({"type": "rbf", "of": ["a", "b"], "centers": [1], "width": 1}), "needs 2"),
    (formula("__import__('os').system('true')"), "Only numbers"),
    (formula("open(t)"), "calls 'open'"),
    (formula("t.real"), "Only numbers"),
    (formula("[" + "-" * 900 + "t]"), "formula"),
    (formula("2 t"), "cannot be read"),
    (formula("sin(t, t)"), "1 argument"),
    (formula("-" * 60 + "t"), "nested"),
    (formula("t+" * 600 + "t"), "longer"),
    (formula("t # + 1"), "#"),
    ("{", "Invalid JSON"),
    ([], "spec"),
]


@pytest.mark.parametrize(("bad", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_refused_by_name(bad, message):
    with pytest.raises(hopfit.InvalidSpec, match=re.escape(message)):
        hopfit.Model(bad)


@pytest.mark.parametrize("kind", DEFINITIONS)
def test_a_spec_survives_being_written_out(kind):
    original = spec(DEFINITIONS[kind][0], time={"column": "t", "step": timedelta(minutes=1)})
    assert hopfit.Spec.parse(hopfit.Model(original).spec) == hopfit.Spec.parse(original)


def test_a_tower_of_powers_is_only_a_float():
    with pytest.raises(hopfit.InvalidData, match="below 1e150"):
        fitted(formula("9^9^9^9^9"), BASE)
