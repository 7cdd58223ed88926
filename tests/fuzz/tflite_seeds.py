"""Writes the model of each test of a TFLite operator: tflite_seeds.py FOLDER"""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.tflite.stateful_cases import CASES
from tests.tflite.writer import save

folder = Path(sys.argv[1])
folder.mkdir(parents=True, exist_ok=True)
for name, case in CASES.items():
    save(*case.graphs, path=folder / f"{name}.tflite")
