"""Compiles ONNX and TFLite models to plans, and runs them with the kernels that a device would.

    plan = ingot.compile("model.onnx", target="cortex-m4")
    plan.save("model.plan")

A script for ONNX Runtime needs only `import ingot as onnxruntime`.
"""

from ._compile import Camera, Frame, compile
from ._native import Error
from ._native import version as __version__
from ._plan import Plan, Tensor
from ._report import LayerFidelity, OutputFidelity, Promotion, Report
from ._runtime import (
    ExecutionMode,
    ExecutionOrder,
    GraphOptimizationLevel,
    ModelMetadata,
    RunOptions,
    SessionOptions,
    get_all_providers,
    get_available_providers,
    get_device,
    set_default_logger_severity,
)
from ._session import InferenceSession, NodeArg
from ._warnings import CalibrationWarning, PerformanceWarning, RepairWarning

__all__ = [
    "CalibrationWarning",
    "Camera",
    "Error",
    "ExecutionMode",
    "ExecutionOrder",
    "Frame",
    "GraphOptimizationLevel",
    "InferenceSession",
    "LayerFidelity",
    "ModelMetadata",
    "NodeArg",
    "OutputFidelity",
    "PerformanceWarning",
    "Plan",
    "Promotion",
    "RepairWarning",
    "Report",
    "RunOptions",
    "SessionOptions",
    "Tensor",
    "__version__",
    "compile",
    "get_all_providers",
    "get_available_providers",
    "get_device",
    "set_default_logger_severity",
]
