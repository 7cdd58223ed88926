"""A stand-in for ONNX Runtime's InferenceSession, which compiles a plan for each set of shapes."""

import math
import sys
from collections.abc import Hashable, Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from . import _native, _runtime
from ._arguments import (
    Array,
    Feeds,
    Model,
    as_array,
    as_values,
    by_name,
    model_source,
    name_list,
    whole_number,
    wrong,
)
from ._compile import compile_loaded
from ._lock import ProcessLock
from ._native import Error
from ._plan import Plan
from ._runtime import ModelMetadata, RunOptions, SessionOptions
from ._warnings import PerformanceWarning, RepairWarning, warn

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


def _node_arg(
    name: str, kind: str, axes: Iterable[tuple[int | None, str]], overrides: Mapping[str, int]
) -> NodeArg:
    shape = [
        size if size is not None and size > 0 else overrides.get(symbol, symbol or None)
        for size, symbol in axes
    ]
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


class InferenceSession:
    """Runs an ONNX model on the CPU, whatever the providers.

    It reads the model and its weights once, when it is made. Threads may share a session, and a
    forked process may go on using it.
    """

    def __init__(
        self,
        path_or_bytes: Model,
        sess_options: SessionOptions | None = None,
        providers: Sequence[Any] | None = None,
        provider_options: Sequence[Any] | None = None,
        **settings: Any,
    ) -> None:
        """As in ONNX Runtime, any further keyword is accepted, such as `disabled_optimizers`."""
        if not isinstance(sess_options, SessionOptions | None):
            raise wrong("sess_options", "an ingot.SessionOptions", sess_options)
        self._options = deepcopy(sess_options or SessionOptions())
        threads = whole_number(
            "intra_op_num_threads", self._options.intra_op_num_threads, -1, 2**31
        )
        self._threads = min(max(threads, 1), _native.max_threads)
        self._lock = ProcessLock()
        self._plans: dict[Hashable, Plan] = {}
        self._fixes_settings = False
        self._repairs_told: set[str] = set()
        self._slowdown_told = False
        # Wrappers read these of ONNX Runtime's.
        self._providers = self.get_providers()
        self._provider_options = self.get_provider_options()
        self._load(model_source(path_or_bytes))

    def get_inputs(self) -> list[NodeArg]:
        return list(self._inputs)

    def get_outputs(self) -> list[NodeArg]:
        return list(self._outputs)

    def get_overridable_initializers(self) -> list[NodeArg]:
        """Initializers become part of a plan, so none can be fed."""
        return []

    def get_modelmeta(self) -> ModelMetadata:
        return ModelMetadata(*self._model.metadata())

    def get_providers(self) -> list[str]:
        return _runtime.get_available_providers()

    def get_provider_options(self) -> dict[str, dict[str, str]]:
        return {provider: {} for provider in self.get_providers()}

    def disable_fallback(self) -> None:
        """Changes nothing, as there is no other provider to fall back on."""

    def enable_fallback(self) -> None:
        """Changes nothing."""

    def set_providers(self, providers: Any = None, provider_options: Any = None) -> None:
        """Changes nothing."""

    def get_session_options(self) -> SessionOptions:
        return deepcopy(self._options)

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
        self._model = _native.Model(model)
        inputs, outputs = self._model.inputs(), self._model.outputs()
        self._types = {name: kind for name, kind, _ in inputs}
        self._inputs = [_node_arg(*port, self._options._sizes) for port in inputs]
        self._outputs = [_node_arg(*port, self._options._sizes) for port in outputs]
        if all(_is_fixed(port) for port in self._inputs):
            self._compile_early()

    def _compile_early(self) -> None:
        """With fixed inputs, a refusal comes at once and the outputs' shapes are known."""
        shapes = {port.name: tuple(int(size or 0) for size in port.shape) for port in self._inputs}
        if any(_is_setting(self._types[name], math.prod(shape)) for name, shape in shapes.items()):
            return
        self._outputs = [
            replace(
                _node_arg(tensor.name, tensor.dtype.name, [], {}),
                shape=[
                    None if axis == tensor.counted_axis else size
                    for axis, size in enumerate(tensor.shape)
                ],
            )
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
            plan = self._compile(shapes, constants)
            self._log(plan, run_options or RunOptions())
        self._plans[key] = plan
        if len(self._plans) > _PLANS_KEPT:
            del self._plans[next(iter(self._plans))]
        return plan

    def _compile(self, shapes: dict[str, tuple[int, ...]], constants: dict[str, Array]) -> Plan:
        options = _native.Options()
        options.shapes = shapes
        options.threads = self._threads
        for name, values in constants.items():
            options.add_constant(name, as_values(values))
        return compile_loaded(self._model, options)

    def _log(self, plan: Plan, run_options: RunOptions) -> None:
        """Says each thing once, however many plans the session makes."""
        levels = (
            each.log_severity_level for each in (run_options, self._options, _runtime.defaults)
        )
        level = next((level for level in levels if level >= 0), _runtime.WARNING)
        slowdown, plan._slowdown = plan._slowdown, ""
        if level > _runtime.WARNING:
            return
        for note in plan.notes:
            if note not in self._repairs_told:
                if level < _runtime.WARNING:
                    print(f"note: {note}", file=sys.stderr)
                warn(note, RepairWarning)
                self._repairs_told.add(note)
        if slowdown and not self._slowdown_told:
            warn(slowdown, PerformanceWarning)
            self._slowdown_told = True
