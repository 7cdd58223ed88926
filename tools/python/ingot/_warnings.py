"""What the command prints as notes and warnings."""

import inspect
import warnings


class RepairWarning(UserWarning):
    """The compiler repaired a model, or chose what its file leaves open."""


class PerformanceWarning(UserWarning):
    """A plan runs on portable kernels, which are many times slower than tuned ones."""


class CalibrationWarning(UserWarning):
    """Calibration has doubts about its samples or its result."""


def warn(message: str, category: type[Warning]) -> None:
    """Points at the nearest caller outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)
