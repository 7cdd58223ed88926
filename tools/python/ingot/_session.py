"""A stand-in for ONNX Runtime's InferenceSession, which compiles a plan for each set of shapes."""

import math
import sys
import threading
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from . import _native, _runtime
from ._arguments import (
    Array,
    Feeds,
    Model,
    as_array,
    by_name,
    model_source,
    name_list,
    whole_number,
    wrong,
)
from ._compile import compile
from ._native import Error
from ._plan import Plan
from ._runtime import RunOptions, SessionOptions

_PLANS_KEPT = 8
#: Integer inputs of up to so many values may be sizes, axes or conditions.
_MOST_SETTINGS = 8
_ONNX_TYPES = {"float32": "float", "float64": "double"}


@dataclass(frozen=True)
class NodeArg:
    """An input or output as ONNX Runtime describes it. An open size is a name, or None."""

    name: str
    type: str
    shape: list[int | str | None]


def _node_arg(name: str, kind: str, axes: Iterable[tuple[int | None, str]]) -> NodeArg:
    shape = [size if size is not None and size > 0 else symbol or None for size, symbol in axes]
    return NodeArg(name, f"tensor({_ONNX_TYPES.get(kind, kind)})", shape)


def _is_fixed(port: NodeArg) -> bool:
    return bool(port.shape) and all(isinstance(size, int) for size in port.shape)


def _is_setting(kind: str, count: int) -> bool:
    return kind in ("int32", "int64", "bool") and count <= _MOST_SETTINGS


def _fits(declared: Sequence[int | str | None], shape: Sequence[int]) -> bool:
    """Files that leave a shape unknown declare no axes."""
    return not declared or (
        len(declared) == len(shape)
        and all(
            not isinstance(want, int) or want == size
            for want, size in zip(declared, shape, strict=True)
        )
    )


def _listed(names: Iterable[str]) -> str:
    return ", ".join(map(repr, names)) or "none"


def _held(model: str | bytes) -> str | bytes:
    """The file may be gone by the next compilation, so its bytes are kept, unless they may name
    the `location` of weights beside it."""
    if isinstance(model, str) and b"location" not in (contents := Path(model).read_bytes()):
        return contents
    return model


class InferenceSession:
    """Runs an ONNX model on the CPU, whatever the providers. Threads may share a session."""

    def __init__(
        self,
        path_or_bytes: Model,
        sess_options: SessionOptions | None = None,
        providers: Sequence[Any] | None = None,
        provider_options: Sequence[Any] | None = None,
    ) -> None:
        if not isinstance(sess_options, SessionOptions | None):
            raise wrong("sess_options", "an ingot.SessionOptions", sess_options)
        self._options = replace(sess_options or SessionOptions())
        threads = whole_number("intra_op_num_threads", self._options.intra_op_num_threads, 0, 2**31)
        self._threads = min(max(threads, 1), _native.max_threads)
        self._lock = threading.Lock()
        self._plans: dict[Hashable, Plan] = {}
        self._fixes_settings = False
        self._load(model_source(path_or_bytes))

    def get_inputs(self) -> list[NodeArg]:
        return list(self._inputs)

    def get_outputs(self) -> list[NodeArg]:
        return list(self._outputs)

    def get_providers(self) -> list[str]:
        return _runtime.get_available_providers()

    def set_providers(self, providers: Any = None, provider_options: Any = None) -> None:
        """Changes nothing."""

    def get_session_options(self) -> SessionOptions:
        return replace(self._options)

    def run(
        self,
        output_names: str | Sequence[str] | None,
        input_feed: Feeds | None = None,
        run_options: RunOptions | None = None,
    ) -> list[Array]:
        """Returns a list, also for one bare name. None or no names asks for every output."""
        if input_feed is None and isinstance(output_names, Mapping):
            raise Error("the call is run(output_names, input_feed); None asks for every output")
        known = [port.name for port in self._outputs]
        names = (output_names is not None and name_list("output_names", output_names)) or known
        for name in names:
            if name not in known:
                raise Error(f"no output is named {name!r}; the model has {_listed(known)}")
        if not isinstance(run_options, RunOptions | None):
            raise wrong("run_options", "an ingot.RunOptions", run_options)
        if run_options is not None and run_options.terminate:
            raise Error("the run did not start, since run_options.terminate is set")
        feeds = self._checked(input_feed)
        with self._lock:
            plan = self._plan_for(feeds, run_options)
        outputs = plan.run({tensor.name: feeds[tensor.name] for tensor in plan.inputs})
        return [outputs[name] for name in names]

    def _load(self, model: str | bytes) -> None:
        inputs, outputs = _native.describe(model)
        self._types = {name: kind for name, kind, _ in inputs}
        self._inputs = [_node_arg(*port) for port in inputs]
        self._outputs = [_node_arg(*port) for port in outputs]
        self._model = _held(model)
        if all(_is_fixed(port) for port in self._inputs):
            self._compile_early()

    def _compile_early(self) -> None:
        """With fixed inputs, a refusal comes at once and the outputs' shapes are known."""
        shapes = {port.name: tuple(int(size or 0) for size in port.shape) for port in self._inputs}
        if any(_is_setting(self._types[name], math.prod(shape)) for name, shape in shapes.items()):
            return
        self._outputs = [
            replace(_node_arg(tensor.name, tensor.dtype.name, []), shape=list(tensor.shape))
            for tensor in self._cached(shapes, {}, None).outputs
        ]

    def _checked(self, input_feed: Feeds | None) -> dict[str, Array]:
        given = by_name("input_feed", input_feed)
        for name in given:
            if name not in self._types:
                raise Error(f"no input is named {name!r}; the model has {_listed(self._types)}")
        feeds = {}
        for port in self._inputs:
            kind = self._types[port.name]
            expected = f"input {port.name!r} is {kind} {port.shape}"
            if port.name not in given:
                raise Error(f"{expected}, but was not given")
            dtype = kind if kind in np.sctypeDict else None
            array = feeds[port.name] = as_array(f"input {port.name!r}", given[port.name], dtype)
            if dtype not in (array.dtype.name, None) or not _fits(port.shape, array.shape):
                raise Error(f"{expected}, but got {array.dtype.name} {list(array.shape)}")
        return feeds

    def _plan_for(self, feeds: dict[str, Array], run_options: RunOptions | None) -> Plan:
        """A plan has fixed shapes. So where values decide them, it is compiled for those too."""
        shapes = {name: array.shape for name, array in feeds.items()}
        settings = {
            name: array
            for name, array in feeds.items()
            if _is_setting(array.dtype.name, array.size)
        }
        if not self._fixes_settings:
            try:
                return self._cached(shapes, {}, run_options)
            except Error:
                if not settings:
                    raise
        plan = self._cached(shapes, settings, run_options)
        self._fixes_settings = True
        return plan

    def _cached(
        self,
        shapes: dict[str, tuple[int, ...]],
        constants: dict[str, Array],
        run_options: RunOptions | None,
    ) -> Plan:
        key = (*shapes.values(), *(array.tobytes() for array in constants.values()))
        plan = self._plans.pop(key, None)
        if plan is None:
            plan = compile(self._model, shapes=shapes, constants=constants, threads=self._threads)
            self._log(plan.notes, run_options or RunOptions())
        self._plans[key] = plan
        if len(self._plans) > _PLANS_KEPT:
            del self._plans[next(iter(self._plans))]
        return plan

    def _log(self, notes: Iterable[str], run_options: RunOptions) -> None:
        levels = (
            each.log_severity_level for each in (run_options, self._options, _runtime.defaults)
        )
        if next((level for level in levels if level >= 0), _runtime.WARNING) < _runtime.WARNING:
            for note in notes:
                print(f"note: {note}", file=sys.stderr)
