"""Sessions and lists of them."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema

from schemas.base import FromArray, Reply
from schemas.chunks import Receipt

NAME_PATTERN = r"^[A-Za-z0-9_][A-Za-z0-9_.:-]{0,127}$"


class Statistics(Reply):
    rows: int
    covered: Annotated[list[tuple[float | str, float | str]], FromArray]
    weight: float
    rank: int
    degrees_of_freedom: float | None
    residual_std: float | None
    rmse: float | None
    r_squared: float | None


class Session(Reply):
    name: str
    spec: Annotated[dict[str, Any], WithJsonSchema({"type": "object", "title": "Spec"})]
    version: Annotated[int, Field(description="The number of chunks applied.")]
    rows: int
    skipped: int
    outputs: dict[str, Statistics]
    producers: Annotated[dict[str, int], Field(description="Each one's highest sequence.")]
    last_rejection: Annotated[
        Receipt | None, Field(description="Among chunks sent with `Prefer: respond-async`.")
    ]
    notes: list[str]


class PageOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    after: Annotated[str, Field(max_length=128, description="The last page's `next`.")] = ""
    limit: Annotated[int, Field(ge=1, le=1000)] = 100


class ListedSession(Reply):
    name: str


class SessionPage(Reply):
    sessions: list[ListedSession]
    next: Annotated[str | None, Field(description="Pass it as `after`. Null on the last page.")]
