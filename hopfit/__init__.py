"""Exact least-squares fits of streams, with no raw data kept."""

from hopfit.errors import (
    Conflict,
    HopfitError,
    InvalidData,
    InvalidInput,
    InvalidSpec,
    Overlap,
    TooStiff,
)

# Lazy, so that the command line starts without NumPy.
lazy from hopfit.model import Model
lazy from hopfit.spec.session import Spec

__all__ = [
    "Conflict",
    "HopfitError",
    "InvalidData",
    "InvalidInput",
    "InvalidSpec",
    "Model",
    "Overlap",
    "Spec",
    "TooStiff",
]
