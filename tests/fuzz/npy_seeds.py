"""Writes small .npy files of every header version, type and order.

usage: npy_seeds.py FOLDER
"""

import itertools
import sys
from pathlib import Path

import numpy as np

TYPES = [
    "<f4",
    ">f8",
    "<f2",
    "|i1",
    "|u1",
    ">i2",
    "<u4",
    ">i8",
    "|b1",
    "<c8",
    "<U2",
    [("a", "<f4")],
]
SHAPES = [(), (0, 2), (5,), (2, 3, 2)]

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for index, (kind, shape, order) in enumerate(itertools.product(TYPES, SHAPES, "CF")):
    with (folder / f"{index}.npy").open("wb") as file:
        np.lib.format.write_array(file, np.ones(shape, kind, order), (index % 3 + 1, 0))
np.savez(folder / "archive.npz", np.ones(2))
