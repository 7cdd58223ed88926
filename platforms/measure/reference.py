"""Seeded inputs for a plan, and the host's answer to them, which a target must match."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .trial import BUILD, MeasureError, call

Port = dict[str, Any]
Array = NDArray[Any]

# Targets sum floats in different orders. This is relative to an output's largest value.
FLOAT_TOLERANCE = 1e-3


def seeded_inputs(ports: Sequence[Port]) -> list[Array]:
    """Floats lie in [0, 1); bytes and int16 take any value. The rest may be indices, so are 0."""
    random = np.random.default_rng(1)
    inputs: list[Array] = []
    for port in ports:
        dtype, shape = np.dtype(port["type"]), tuple(map(int, port["shape"]))
        values: Array = np.zeros(shape)
        if dtype.kind == "f" and port["source"] != "state":
            values = random.random(shape)
        elif dtype.itemsize == 1 or (dtype == np.int16 and port["source"] != "state"):
            values = random.integers(0, 2 if dtype.kind == "b" else 256**dtype.itemsize, shape)
        inputs.append(np.asarray(values).astype(dtype))
    return inputs


def host_outputs(plan: Path, ports: Sequence[Port], inputs: Sequence[Array]) -> list[Array]:
    options = []
    for index, (port, values) in enumerate(zip(ports, inputs, strict=True)):
        file = plan.parent / f"input_{index}.npy"
        np.save(file, values)
        options.append(f"--input={port['name']}={file}")
    folder = plan.parent / "host"
    call(BUILD / "ingot", "run", plan, *options, "--output-dir", folder)
    count = len(list(folder.iterdir()))
    return [np.load(folder / f"output_{index}.npy") for index in range(count)]


def require_agreement(outputs: bytes, expected: Sequence[Array]) -> None:
    """Floats must be close, and all else equal."""
    if len(outputs) != sum(values.nbytes for values in expected):
        raise MeasureError(f"the target wrote {len(outputs)} bytes, unlike the host")
    start = 0
    for index, host in enumerate(expected):
        target = np.frombuffer(outputs, host.dtype, host.size, start).reshape(host.shape)
        start += host.nbytes
        if host.dtype.kind == "f":
            tolerance = FLOAT_TOLERANCE * np.abs(host[np.isfinite(host)]).max(initial=0)
            agree = np.isclose(target, host, rtol=0, atol=tolerance, equal_nan=True)
        else:
            agree = target == host
        if not agree.all():
            wrong = np.count_nonzero(~agree)
            raise MeasureError(f"output {index}: {wrong} of {host.size} values are not the host's")
