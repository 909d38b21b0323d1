"""What all replies share."""

from typing import Annotated

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict

from hopfit.arrays import as_json


class Reply(BaseModel):
    """Built from the library's results, field by field. NaN is written as null."""

    model_config = ConfigDict(from_attributes=True, frozen=True)


FromArray = BeforeValidator(
    lambda value: as_json(value) if isinstance(value, np.ndarray) else value
)
Numbers = Annotated[list[float | None], FromArray]
