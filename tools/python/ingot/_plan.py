"""A compiled plan, ready to save or to run on this machine."""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arguments import Array, Feeds, as_array, as_values, by_name, whole_number, wrong
from ._lock import ProcessLock
from ._report import Report, as_report
from ._warnings import PerformanceWarning, warn

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Tensor:
    """An input or output of a plan. If `scale` is not 0, q stands for (q - zero_point) x scale.

    The data decides an output's length along `counted_axis`, where `shape` has its bound.
    """

    name: str
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    is_state: bool
    scale: float
    zero_point: int
    counted_axis: int | None = None


def _open_shape(tensor: Tensor) -> list[int]:
    """With -1 for a length that only a run's bytes tell."""
    return [-1 if axis == tensor.counted_axis else size for axis, size in enumerate(tensor.shape)]


def _as_input(name: str, given: ArrayLike, tensor: Tensor | None) -> Array:
    """Floats for quantised state stay floats even if they are whole, to be scaled."""
    what = f"input {name!r}"
    if tensor and tensor.is_state and tensor.scale:
        array = as_array(what, given)
        if array.dtype.kind == "f":
            return array
    return as_array(what, given, tensor.dtype if tensor else None)


class Plan:
    """Made by `compile`, by `Plan.load`, or from the bytes of a plan, which are verified."""

    def __init__(self, plan: bytes | _native.Session) -> None:
        self._session = plan if isinstance(plan, _native.Session) else _native.Session(bytes(plan))
        # There is one arena, so runs take turns.
        self._lock = ProcessLock()
        self._is_running = False
        # What the first run warns of.
        self._slowdown = self._session.slowdown()
        # The files that it was compiled from.
        self._sources: list[str] = []
        self.inputs, self.outputs = (
            tuple(Tensor(port[0], np.dtype(port[1]), tuple(port[2]), *port[3:]) for port in ports)
            for ports in (self._session.inputs(), self._session.outputs())
        )
        self.outputs = tuple(
            replace(tensor, counted_axis=self._session.counted_axis(index))
            for index, tensor in enumerate(self.outputs)
        )
        self.arena_bytes = self._session.arena_bytes()
        self.target = self._session.target()
        #: The repairs that the compiler made.
        self.notes = tuple(self._session.notes())

    @cached_property
    def report(self) -> Report | None:
        """What calibration measured and chose; None unless the plan was compiled with `int8`."""
        return as_report(self._session.report())

    @property
    def output_decibels(self) -> dict[str, float]:
        """From the report: each output's signal over its error against float."""
        return {each.name: each.decibels for each in self.report.outputs} if self.report else {}

    @property
    def layer_decibels(self) -> dict[str, float]:
        """Likewise for each layer's own rounding, worst first."""
        return {each.name: each.decibels for each in self.report.layers} if self.report else {}

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Plan":
        try:
            return cls(Path(path).read_bytes())
        except _native.Error as error:
            raise _native.Error(f"{os.fsdecode(path)}: {error}") from None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Never replaces a file that the plan was compiled from. If this fails, an older file of
        that name stays whole."""
        self._session.save(os.fsdecode(path), self._sources)

    def __bytes__(self) -> bytes:
        return self._session.plan_bytes()

    def __reduce__(self) -> tuple[type["Plan"], tuple[bytes]]:
        return Plan, (bytes(self),)

    def run(self, feeds: Feeds) -> dict[str, Array]:
        """Takes every input but state, and returns new arrays by name, in the model's order."""
        values = self._values(feeds)
        return self._named(self._in_turn(lambda: self._session.run(values)))

    def run_sequence(self, stacks: Feeds) -> dict[str, Array]:
        """Runs in turn the inputs that lie along one more leading axis, and stacks the outputs.

        State goes on from where it is, or from the value given without that axis. Any other input
        without it is the same in every run.
        """
        values = self._values(stacks)
        length, outputs = self._in_turn(lambda: self._session.run_sequence(values))
        return self._named(outputs, length)

    def to_frame(self, places: ArrayLike, input: int = 0) -> Array:
        """Maps from the pixels of the model's own input to those of the camera's frame. The last
        axis is a point's x and y, or a box's left, top, right and bottom."""
        array = as_array("places", places).astype(np.float32)
        if array.shape[-1:] not in ((2,), (4,)):
            raise wrong("places", "points of 2 numbers or boxes of 4", places)
        size = array.shape[-1]
        boxes = np.tile(array, 4 // size)
        index = whole_number("input", input, 0, len(self.inputs) - 1)
        mapped = np.array(self._session.to_frame(index, boxes.ravel().tolist()), np.float32)
        return mapped.reshape(boxes.shape)[..., :size]

    def _values(self, feeds: Feeds) -> "dict[str, _native._Values]":
        inputs = {tensor.name: tensor for tensor in self.inputs}
        return {
            name: as_values(_as_input(name, given, inputs.get(name)))
            for name, given in by_name("the feeds", feeds).items()
        }

    def _named(self, outputs: list[bytearray], *leading: int) -> dict[str, Array]:
        return {
            tensor.name: np.frombuffer(output, tensor.dtype).reshape(
                (*leading, *_open_shape(tensor))
            )
            for tensor, output in zip(self.outputs, outputs, strict=True)
        }

    def _in_turn(self, run: Callable[[], _Result]) -> _Result:
        if self._slowdown:
            warn(self._slowdown, PerformanceWarning)
            self._slowdown = ""
        with self._lock:
            if self._is_running and any(tensor.is_state for tensor in self.inputs):
                raise _native.Error("a fork cut a run short and spoilt the state; call reset_state")
            try:
                self._is_running = True
                return run()
            finally:
                self._is_running = False

    def reset_state(self) -> None:
        """Zeroes the inputs that `states` carries from one run to the next."""
        with self._lock:
            self._session.reset_state()
            self._is_running = False
