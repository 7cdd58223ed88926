"""Checks what callers pass. A wrong argument gets one line, which never shows an array's values."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._native import Error

Array = NDArray[Any]
Feeds = Mapping[str, ArrayLike]


@runtime_checkable
class ModelProto(Protocol):
    def SerializeToString(self) -> bytes: ...


Model = str | os.PathLike[str] | bytes | ModelProto


def wrong(what: str, expected: str, given: object) -> Error:
    is_short = isinstance(given, str | int | float | None) and len(repr(given)) < 80
    shown = repr(given) if is_short else f"a value of type {type(given).__name__}"
    return Error(f"{what} must be {expected}, but got {shown}")


def model_source(model: Model) -> str | bytes:
    if isinstance(model, str | os.PathLike):
        return os.fsdecode(model)
    if isinstance(model, bytes | bytearray | memoryview):
        return bytes(model)
    if isinstance(model, ModelProto):
        return model.SerializeToString()
    raise wrong("the model", "a path, bytes or a ModelProto", model)


def name_list(what: str, names: str | Iterable[str]) -> list[str]:
    """A bare string is one name, not a list of letters."""
    if isinstance(names, str):
        return [names]
    if not isinstance(names, Iterable) or isinstance(names, bytes | Mapping):
        raise wrong(what, "a name or a list of names", names)
    return [one_name(f"each of {what}", name) for name in names]


def one_name(what: str, name: object) -> str:
    if not isinstance(name, str):
        raise wrong(what, "a name", name)
    return name


def by_name(what: str, mapping: Mapping[str, Any] | None) -> dict[str, Any]:
    if mapping is not None and not isinstance(mapping, Mapping):
        raise wrong(what, "a dict with names for keys", mapping)
    return {one_name(f"each key of {what}", key): value for key, value in (mapping or {}).items()}


def whole_number(what: str, value: object, least: int, most: int) -> int:
    if not isinstance(value, int | np.integer) or not least <= value <= most:
        raise wrong(what, f"a whole number from {least} to {most}", value)
    return int(value)


def as_array(what: str, values: ArrayLike, dtype: DTypeLike | None = None) -> Array:
    """Lists and Python's numbers take the given type if it holds them; an array keeps its own."""
    try:
        array = np.asarray(values)
        if dtype is not None and not hasattr(values, "dtype") and array.dtype.kind in "biuf":
            converted = array.astype(dtype)
            if converted.dtype.kind == "f" or np.array_equal(converted, array):
                array = converted
    except (TypeError, ValueError, OverflowError):
        raise wrong(what, "an array of numbers", values) from None
    if array.dtype.kind not in "biuf":
        raise wrong(what, "an array of numbers", values)
    return array


def as_values(array: Array) -> tuple[str, tuple[int, ...], NDArray[np.uint8]]:
    """The form in which the native module takes an array: dense, aligned and in this byte order."""
    dense = np.require(array, array.dtype.newbyteorder("="), ["C", "A"])
    return dense.dtype.name, array.shape, dense.reshape(-1).view(np.uint8)
