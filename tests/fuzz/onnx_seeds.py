"""Writes the models that the plans' seeds are compiled from.

usage: onnx_seeds.py FOLDER
"""

import sys
from pathlib import Path

from plan_seeds import recipes

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for name, model, _ in recipes(side=4):
    (folder / f"{name}.onnx").write_bytes(model.SerializeToString())
