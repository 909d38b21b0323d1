"""Options for sending a chunk, and its receipt."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from schemas.base import Reply
from schemas.problems import Rejection


class ChunkOptions(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    start: Annotated[str | None, Field(description="The window's outer edge, as a time.")] = None
    end: Annotated[str | None, Field(description="The window's outer edge, as a time.")] = None
    overlap: Annotated[
        Literal["skip", "allow"] | None,
        Field(description="What to do with samples in time that is already covered."),
    ] = None
    producer: Annotated[
        str | None, Field(min_length=1, max_length=128, description="Who numbers these chunks.")
    ] = None
    sequence: Annotated[
        int | None,
        Field(ge=0, lt=2**63, description="At or below the producer's last, it is a duplicate."),
    ] = None

    @model_validator(mode="after")
    def _check_pair(self) -> Self:
        if (self.producer is None) != (self.sequence is None):
            raise ValueError("`producer` and `sequence` go together")
        return self


class OutputReceipt(Reply):
    rows: int
    missing: int
    overlapping: Annotated[int, Field(description="Samples in time that was already covered.")]
    rmse: Annotated[
        float | None, Field(description="How well the model predicted them before learning them.")
    ] = None


class Receipt(Reply):
    id: str
    status: Literal["queued", "applied", "rejected"]
    version: int | None = None
    duplicate: bool = False
    rows: Annotated[int | None, Field(description="Rows used.")] = None
    skipped: Annotated[int | None, Field(description="Rows that gave nothing.")] = None
    ignored_columns: list[str] = []
    outputs: dict[str, OutputReceipt] = {}
    scored_version: Annotated[
        int | None, Field(description="The version whose predictions `rmse` measures.")
    ] = None
    error: Rejection | None = None
