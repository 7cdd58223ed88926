"""Compiles ONNX models to plans, and runs them with the kernels that a device would.

    plan = ingot.compile("model.onnx", target="cortex-m4")
    plan.save("model.plan")

A script for ONNX Runtime needs only `import ingot as onnxruntime`.
"""

from ._compile import Frame, compile
from ._native import Error
from ._native import version as __version__
from ._plan import Plan, Tensor
from ._runtime import (
    ExecutionMode,
    GraphOptimizationLevel,
    RunOptions,
    SessionOptions,
    get_available_providers,
    get_device,
    set_default_logger_severity,
)
from ._session import InferenceSession, NodeArg

__all__ = [
    "Error",
    "ExecutionMode",
    "Frame",
    "GraphOptimizationLevel",
    "InferenceSession",
    "NodeArg",
    "Plan",
    "RunOptions",
    "SessionOptions",
    "Tensor",
    "__version__",
    "compile",
    "get_available_providers",
    "get_device",
    "set_default_logger_severity",
]
