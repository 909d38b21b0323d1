"""Reading a session's fit."""

import csv
import io

from app.tables import Body, QueryTable
from schemas import results as replies
from workers.sessions import SessionCache


class Results:
    def __init__(self, cache: SessionCache) -> None:
        self._cache = cache

    def coefficients(self, name: str) -> replies.Coefficients:
        result = self._cache.latest(name).fit.coefficients()
        return replies.Coefficients.model_validate(
            {"version": result.version, "coefficients": result, "notes": result.notes}
        )

    def state(self, name: str) -> replies.RiccatiState:
        return replies.RiccatiState.model_validate(self._cache.latest(name).fit.riccati())

    def predictions(
        self, name: str, source: Body | QueryTable, level: float
    ) -> replies.Predictions:
        fit = self._cache.latest(name).fit
        result = fit.predict(source.table(fit.problem), level)
        return replies.Predictions.model_validate(
            {
                "version": result.version,
                "inputs": result.inputs,
                "predictions": result,
                "level": level,
                "notes": result.notes,
            }
        )


def as_csv(reply: replies.Predictions) -> str:
    """The inputs, then four columns for each output. A null is an empty cell."""
    columns = [*reply.inputs.items()]
    for name, prediction in reply.predictions.items():
        columns += [(f"{name}.{field}", values) for field, values in prediction]
    text = io.StringIO()
    writer = csv.writer(text)
    # A spreadsheet would run a name such as "=cmd()" as a formula.
    writer.writerow(f"'{n}" if n.lstrip()[:1] in tuple("=+-@") else n for n, _ in columns)
    cells = ([None if value != value else value for value in values] for _, values in columns)
    writer.writerows(zip(*cells, strict=True))
    return text.getvalue()
