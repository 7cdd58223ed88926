"""`ingot compile` as a function."""

import math
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from . import _native
from ._arguments import (
    Feeds,
    Model,
    as_array,
    as_values,
    by_name,
    model_source,
    name_list,
    one_name,
    whole_number,
    wrong,
)
from ._plan import Plan
from ._report import as_report
from ._warnings import CalibrationWarning, RepairWarning, warn

_LARGEST = 2**32 - 1

Samples = str | os.PathLike[str] | Iterable[Feeds | ArrayLike]


@dataclass(frozen=True)
class Camera:
    """The plan takes a camera's own frame, such as `Camera("nv12", 1280, 720)`.

    It converts the frame to RGB, turns it clockwise, may mirror it, and fits it into the model's
    input. YUV is BT.601 of limited range unless stated.
    """

    format: str
    width: int
    height: int
    rotate: Literal[0, 90, 180, 270] = 0
    mirror: bool = False
    fit: Literal["letterbox", "stretch", "crop"] = "letterbox"
    full_range: bool = False
    bt709: bool = False


@dataclass(frozen=True)
class Frame:
    """The image input becomes bytes, 1 x H x W x C, and the model sees (byte - mean) x scale.

    Each is one number, or one per channel in the model's order. `swap_rb` first reverses the
    channels, for an RGB frame and a BGR model. With neither `mean` nor `scale`, a float input gets
    the bytes as they are, and a quantised one gets them spread over its integer range.
    """

    mean: float | Sequence[float] | None = None
    scale: float | Sequence[float] | None = None
    swap_rb: bool = False
    camera: Camera | None = None


def _set_camera(options: _native.Options, camera: Camera) -> None:
    if not isinstance(camera, Camera):
        raise wrong("camera", "an ingot.Camera", camera)
    if camera.rotate not in (0, 90, 180, 270):
        raise wrong("rotate", "0, 90, 180 or 270", camera.rotate)
    options.set_camera(
        one_name("the camera's format", camera.format),
        whole_number("the camera's width", camera.width, 0, _LARGEST),
        whole_number("the camera's height", camera.height, 0, _LARGEST),
        int(camera.rotate),
        bool(camera.mirror),
        one_name("fit", camera.fit),
        bool(camera.full_range),
        bool(camera.bt709),
    )


def _per_channel(what: str, given: float | Sequence[float] | None) -> list[float]:
    if given is None:
        return []
    values = as_array(what, given).ravel()
    if values.size == 0 or not np.isfinite(values).all():
        raise wrong(what, "one finite number, or one per channel", given)
    return [float(value) for value in values]


def _shape(name: str, sizes: Sequence[int]) -> list[int]:
    if not isinstance(sizes, list | tuple | np.ndarray):
        raise wrong(f"the shape of {name!r}", "a sequence of sizes", sizes)
    return [whole_number(f"each size of {name!r}", size, 0, _LARGEST) for size in sizes]


def _axis_and_hop(name: str, stream: tuple[int, int]) -> tuple[int, int]:
    if not isinstance(stream, list | tuple) or len(stream) != 2:
        raise wrong(f"the stream of {name!r}", "an axis and a hop", stream)
    return (
        whole_number(f"the axis of {name!r}", stream[0], -_LARGEST, _LARGEST),
        whole_number(f"the hop of {name!r}", stream[1], 1, _LARGEST),
    )


def _calibration(samples: Samples) -> _native.Calibration:
    if isinstance(samples, str | os.PathLike):
        return _native.Calibration(os.fsdecode(samples))
    if not isinstance(samples, Iterable) or isinstance(samples, Mapping | bytes):
        raise wrong("int8", "a folder, or a list of arrays or of dicts of arrays", samples)
    # A generator may fill one buffer again and again, so what it yields is copied.
    is_lasting = isinstance(samples, list | tuple | np.ndarray)
    feeds = []
    for sample in samples:
        named = by_name("a sample", sample) if isinstance(sample, Mapping) else {"": sample}
        arrays = {name: as_array("each sample", given) for name, given in named.items()}
        feeds.append(
            {
                name: as_values(array if is_lasting else array.copy())
                for name, array in arrays.items()
            }
        )
    return _native.Calibration(feeds)


def _decibels(quality: float) -> float:
    is_number = isinstance(quality, int | float | np.integer | np.floating)
    if not is_number or isinstance(quality, bool) or not 0 < quality < math.inf:
        raise wrong("quality", "a finite number of decibels above 0", quality)
    return float(quality)


def compile(
    model: Model,
    *,
    target: str | None = None,
    shapes: Mapping[str, Sequence[int]] | None = None,
    constants: Mapping[str, ArrayLike] | None = None,
    outputs: str | Sequence[str] = (),
    states: Mapping[str, str] | None = None,
    streams: Mapping[str, tuple[int, int]] | None = None,
    external_inputs: str | Sequence[str] = (),
    frame: Frame | None = None,
    camera_rows: bool = False,
    int8: Samples | None = None,
    keep_float: str | Sequence[str] = (),
    quality: float | None = None,
    no_promotion: bool = False,
    insist: bool = False,
    progress: Callable[[str, int, int], object] | None = None,
    int8_io: bool = False,
    int16_io: bool = False,
    keep_channels: bool = False,
    optimize: Literal["speed", "memory"] = "speed",
    arena_limit: int | None = None,
    regions: Mapping[str, int] | None = None,
    state_apart: bool = False,
    stage_weights: int = 0,
    slice_work: int | None = None,
    max_length: int | Mapping[str, int] | None = None,
    threads: int = 1,
    strict: bool = False,
    float32: bool = False,
    float16: bool = False,
) -> Plan:
    """Compiles a path, a ModelProto or its bytes. Raises `Error` if the model is refused.

    The arguments mean what the options of `ingot compile` do, and give the same plan. `states`
    maps an input to the output that becomes its next value, and `streams` maps one to its axis of
    time and its hop. `int8` is a folder, or the samples themselves: each a dict of arrays by name,
    or one array for a model of one input. While it calibrates, `progress` is called with a stage,
    how much of it is done, and out of how much. Each repair is a `RepairWarning`, and each of
    calibration's doubts a `CalibrationWarning`.
    """
    options = _native.Options()
    options.target = "" if target is None else one_name("target", target)
    options.shapes = {
        name: _shape(name, sizes) for name, sizes in by_name("shapes", shapes).items()
    }
    options.outputs = name_list("outputs", outputs)
    options.external_inputs = name_list("external_inputs", external_inputs)
    options.camera_rows = bool(camera_rows)
    options.threads = whole_number("threads", threads, 1, _native.max_threads)
    options.strict = bool(strict)
    options.float32 = bool(float32)
    options.float16 = bool(float16)
    for name, values in by_name("constants", constants).items():
        options.add_constant(name, as_values(as_array(f"constant {name!r}", values)))
    for name, output in by_name("states", states).items():
        options.add_state(name, one_name("each value of states", output))
    for name, stream in by_name("streams", streams).items():
        options.add_stream(name, *_axis_and_hop(name, stream))
    if isinstance(frame, Frame):
        mean, scale = _per_channel("mean", frame.mean), _per_channel("scale", frame.scale)
        options.set_frame(mean, scale, bool(frame.swap_rb))
        if frame.camera is not None:
            _set_camera(options, frame.camera)
    elif frame is not None or camera_rows:
        raise wrong("frame", "an ingot.Frame", frame)
    if optimize == "memory":
        options.optimize_for_memory()
    elif optimize != "speed":
        raise wrong("optimize", "'speed' or 'memory'", optimize)
    if arena_limit is not None:
        options.arena_limit = whole_number("arena_limit", arena_limit, 0, _LARGEST)
    for name, size in by_name("regions", regions).items():
        options.add_region(name, whole_number("each value of regions", size, 0, 2**32))
    options.state_apart = bool(state_apart)
    options.staging_bytes = whole_number("stage_weights", stage_weights, 0, 2**32)
    if slice_work is not None:
        options.slice_work = whole_number("slice_work", slice_work, 1, 2**31 - 1)
    if max_length is not None:
        lengths = max_length if isinstance(max_length, Mapping) else {"": max_length}
        options.max_lengths = {
            name: whole_number("max_length", rows, 1, 2**30)
            for name, rows in by_name("max_length", lengths).items()
        }
    options.int8_io = bool(int8_io)
    options.int16_io = bool(int16_io)
    options.removes_channels = not keep_channels
    kept = name_list("keep_float", keep_float)
    if int8 is not None:
        calibration = _calibration(int8)
        calibration.keep_float = kept
        if quality is not None:
            calibration.quality = _decibels(quality)
        calibration.promotes = not no_promotion
        calibration.insists = bool(insist)
        if callable(progress):
            calibration.set_progress(progress)
        elif progress is not None:
            raise wrong("progress", "a function of a stage and two counts", progress)
        options.calibrate(calibration)
    for name, is_given in {
        "keep_float": kept,
        "quality": quality is not None,
        "no_promotion": no_promotion,
        "insist": insist,
    }.items():
        if is_given and int8 is None:
            raise wrong("int8", f"given with {name}", int8)
    plan = compile_loaded(_native.Model(model_source(model)), options)
    if isinstance(int8, str | os.PathLike):
        plan._sources += _native.sample_files(os.fsdecode(int8))
    for note in plan.notes:
        warn(note, RepairWarning)
    for doubt in plan.report.warnings if plan.report else ():
        warn(doubt, CalibrationWarning)
    return plan


def compile_loaded(model: _native.Model, options: _native.Options) -> Plan:
    session, report = _native.compile(model, options)
    plan = Plan(session)
    plan.report = as_report(report)
    plan._sources = model.sources()
    return plan
