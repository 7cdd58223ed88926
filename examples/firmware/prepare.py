"""Makes what the emulated board lacks: a camera's frame, and pictures to calibrate with."""

import argparse
import itertools
import sys
from pathlib import Path

from PIL import Image, ImageOps


def mosaic(frame: Image.Image, copies: int) -> Image.Image:
    """The frame, shrunk and repeated so many times each way, which shows smaller faces."""
    small = frame.reduce(copies)
    whole = Image.new(frame.mode, frame.size)
    for column, row in itertools.product(range(copies), repeat=2):
        whole.paste(small, (column * small.width, row * small.height))
    return whole


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--grey", action="store_true")
    parser.add_argument("--frame", type=int, required=True, help="the side of the frame")
    parser.add_argument("--input", type=int, required=True, help="the side of the model's input")
    arguments = parser.parse_args()
    side, tile = arguments.frame, arguments.input

    try:
        picture = ImageOps.exif_transpose(Image.open(arguments.picture))
        picture = picture.convert("L" if arguments.grey else "RGB")
    except OSError as error:
        sys.exit(f"error: {arguments.picture}: cannot read the picture: {error}")
    frame = ImageOps.pad(picture, (side, side), centering=(0, 0))
    samples = arguments.folder / "samples"
    samples.mkdir(parents=True, exist_ok=True)
    (arguments.folder / "frame.raw").write_bytes(frame.tobytes())
    for copies in (1, 2, 4):
        whole = mosaic(frame, copies)
        for left, top in itertools.product(range(0, side, tile), repeat=2):
            part = whole.crop((left, top, left + tile, top + tile))
            part.save(samples / f"{copies}_{left}_{top}.png")


if __name__ == "__main__":
    main()
