"""What calibration measured and chose.

Decibels are those of a signal over its error against float, and infinite where there is none.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from ._native import _Report


@dataclass(frozen=True)
class OutputFidelity:
    name: str
    decibels: float
    #: With nothing promoted.
    unpromoted_decibels: float
    #: For a classifier, the share of the samples on which the first choice is the float model's.
    agreement: float | None
    #: False for state, whose error matters only as far as it reaches the other outputs.
    has_aim: bool


@dataclass(frozen=True)
class LayerFidelity:
    """What one layer's own rounding leaves."""

    name: str
    decibels: float


@dataclass(frozen=True)
class Promotion:
    """A layer whose result has 16 bits, or which computes in float, for the sake of the outputs."""

    name: str
    #: int16 or float32.
    dtype: np.dtype[Any]
    #: What the worst output would keep if all else were exact and this were not promoted.
    decibels: float
    #: What that adds to its tensor, or for float32 to its weights.
    bytes: int


@dataclass(frozen=True)
class Report:
    """A stored plan keeps 8 layers, 16 promotions, the first line of 4 warnings, and all totals."""

    outputs: tuple[OutputFidelity, ...]
    #: The worst first.
    layers: tuple[LayerFidelity, ...]
    #: The most needed first.
    promotions: tuple[Promotion, ...]
    warnings: tuple[str, ...]
    calibration_samples: int
    #: Those that the figures come from. With none, they come from the calibration samples.
    held_out_samples: int
    aim_decibels: float
    promotion_count: int
    promotion_bytes: int
    #: The multiplications of 8-bit activations, of 16-bit ones, and in float.
    int8_macs: int
    int16_macs: int
    float_macs: int


def as_report(fields: "_Report | None") -> Report | None:
    if fields is None:
        return None
    outputs, layers, promotions, warnings, figures = fields
    return Report(
        tuple(OutputFidelity(*output) for output in outputs),
        tuple(LayerFidelity(*layer) for layer in layers),
        tuple(Promotion(layer[0], np.dtype(layer[1]), *layer[2:]) for layer in promotions),
        tuple(warnings),
        *figures,
    )
