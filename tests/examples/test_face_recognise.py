"""The recognition example, from frames to names.

A cross build's ctest runs the test whose name ends in on_any_board under QEMU.
"""

import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

ON_BOARD = os.environ.get("INGOT_ON_BOARD")
STAGES = ["wait", "resize", "detect", "decode", "refine", "align", "embed", "match"]


def nv12(picture):
    """In BT.601 of limited range."""
    rgb = np.asarray(picture, float) / 255
    luma = rgb @ [0.299, 0.587, 0.114]
    chroma = np.dstack([(rgb[..., 2] - luma) / 1.772, (rgb[..., 0] - luma) / 1.402])
    chroma = chroma.reshape(picture.height // 2, 2, -1, 2, 2).mean(axis=(1, 3))
    return np.append(16.5 + 219 * luma, 128.5 + 224 * chroma).astype(np.uint8).tobytes()


def film(*pictures):
    Path("frames.nv12").write_bytes(b"".join(map(nv12, pictures)))
    return "--raw", "frames.nv12", "--camera", f"nv12:{pictures[0].width}x{pictures[0].height}"


def names_in(report):
    """For each frame, the names from left to right, with None for a stranger."""
    frames = re.split(r"^frame \d+:", report, flags=re.MULTILINE)[1:]
    face = r"face at \((-?\d+), .* (?:unknown|is (.*))"
    found = [sorted(re.findall(face, text), key=lambda each: int(each[0])) for text in frames]
    return [[name or None for _, name in faces] for faces in found]


@pytest.fixture
def program(example, ingot):
    if ON_BOARD:
        return type(ingot)(*os.environ["INGOT_EMULATOR"].split(), ON_BOARD)
    return example("face_recognise")


@pytest.fixture
def compile_to(ingot):
    def compile_plan(plan, model, *flags):
        target = ["--target", os.environ["INGOT_TARGET"]] if ON_BOARD else []
        ingot.call("compile", model, "-o", plan, *flags, *target)
        return plan

    return compile_plan


@pytest.fixture
def posed(shared):
    """A photograph, scaled to a height, tilted, and moved from the middle of a frame."""

    def pose(name, height, degrees, shift, size=(640, 480)):
        photo = Image.open(shared(f"photos/{name}")).convert("RGB")
        photo = photo.resize((photo.width * height // photo.height, height))
        photo = photo.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor="grey")
        frame = Image.new("RGB", size, "grey")
        middle = (size[0] - photo.width) // 2, (size[1] - photo.height) // 2
        frame.paste(photo, (middle[0] + shift[0], middle[1] + shift[1]))
        return frame

    return pose


CREW = ["left", "middle", "right"]


@pytest.fixture
def public(compile_to, shared):
    """Gives the program's first three words, for a detector and its options."""
    Path("people").mkdir()
    shutil.copy(shared("photos/apollo1_crew.jpg"), f"people/{','.join(CREW)}.jpg")
    shutil.copy(shared("photos/astronaut.png"), "people/Eileen Collins.png")

    def words(model, *flags, embedder_flags=()):
        embedder = shared("models/mobilefacenet_qoperator.onnx")
        return (
            compile_to("detector.plan", shared(f"models/{model}.onnx"), *flags),
            compile_to("embedder.plan", embedder, "--shape=input=1x3x112x112", *embedder_flags),
            "people",
        )

    return words


def test_it_names_four_people_and_no_stranger_on_any_board(program, public, posed):
    words = public("yunet_n_dynamic", "--shape=input=1x3x384x512", "--frame", "--swap-rb")
    poses = [(400, 14, (31, 22)), (560, -18, (-20, 45)), (320, -7, (-75, -40))]
    poses = poses[:1] if ON_BOARD else poses
    frames = [
        posed(name, *pose) for pose in poses for name in ("apollo1_crew.jpg", "astronaut.png")
    ]
    report = program.call(*words, *film(*frames)).stdout
    assert names_in(report) == [CREW, ["Eileen Collins"]] * len(poses)

    strangers = film(posed("solvay_1927.jpg", 720, 0, (0, 0), size=(1056, 720)))
    [names] = names_in(program.call(*words, *strangers).stdout)
    assert len(names) >= 25
    assert set(names) == {None}


@pytest.mark.parametrize(
    ("flags", "turn"),
    [
        ("--camera=nv12:640x480 --external-input=input", None),
        ("--camera=nv12:480x640 --rotate=90", Image.Transpose.ROTATE_90),
        ("--camera=nv12:480x640 --rotate=90 --mirror --fit=crop", Image.Transpose.TRANSPOSE),
    ],
)
def test_a_detector_may_take_the_cameras_own_frames(program, public, posed, flags, turn):
    as_bytes = "--frame", "--mean=127.5", "--scale=0.00784314"
    words = public(
        *f"yunet_n_dynamic --shape=input=1x3x320x416 --frame --swap-rb {flags}".split(),
        embedder_flags=as_bytes,
    )
    frames = [posed(name, 420, 10, (20, 10)) for name in ("apollo1_crew.jpg", "astronaut.png")]
    source = film(*(frame if turn is None else frame.transpose(turn) for frame in frames))
    names = names_in(program.call(*words, *source[:2]).stdout)
    assert [sorted(each, key=str) for each in names] == [CREW, ["Eileen Collins"]]


def test_scrfd_serves_as_well(program, public, posed):
    words = public("scrfd_500m", "--shape=input.1=1x3x320x416")
    report = program.call(*words, *film(posed("apollo1_crew.jpg", 420, -12, (0, 20)))).stdout
    assert names_in(report) == [CREW]


def test_a_second_look_names_small_faces_at_a_steep_tilt(
    program, public, posed, compile_to, shared
):
    words = public("yunet_n_dynamic", "--shape=input=1x3x320x416")
    source = film(posed("apollo1_crew.jpg", 360, 30, (0, 40)))
    assert names_in(program.call(*words, *source).stdout) != [CREW]
    small = compile_to(
        "small.plan", shared("models/scrfd_500m.onnx"), "--shape=input.1=1x3x128x128"
    )
    assert names_in(program.call(*words, *source, "--refine", small).stdout) == [CREW]
    assert program.call(*words, *source, "--max-faces=1").stdout.count("not compared") == 2


def quilt(seed):
    """To the toy models, each seed is a person."""
    patches = np.random.default_rng(seed).integers(0, 256, (12, 16, 3), np.uint8)
    return Image.fromarray(patches).resize((96, 72), Image.Resampling.NEAREST)


@pytest.fixture
def toy_detector(save_model):
    """It finds a face in the middle of any picture that is not black, with so many landmarks."""

    def save(landmarks=5, zoom=1.0):
        points = [0.34, 0.36, 0.66, 0.36, 0.5, 0.54, 0.37, 0.7, 0.63, 0.7][: 2 * landmarks]
        points = [0.5 + zoom * (each - 0.5) for each in points]
        nodes = [
            ("ReduceMean", ["image"], ["mean"], {"axes": [1, 2, 3], "keepdims": 0}),
            ("Greater", ["mean", "dark"], ["is_lit"]),
            ("Where", ["is_lit", "face", "nothing"], ["faces"]),
        ]
        face = np.float32([[0.2, 0.1, 0.8, 0.9, *points, 0.9]])
        constants = {"dark": np.float32(5), "face": face, "nothing": 0 * face}
        return save_model(nodes, {"image": [1, 3, 24, 32]}, ["faces"], constants, path="toy.onnx")

    return save


@pytest.fixture
def toys(compile_to, save_model, toy_detector):
    """The program's first three words, with two people and no public model."""
    pool = ("AveragePool", ["face"], ["coarse"], {"kernel_shape": [4, 4], "strides": [4, 4]})
    embedder = save_model([pool], {"face": [1, 3, 28, 28]}, ["coarse"])
    Path("people/second one").mkdir(parents=True)
    quilt(1).save("people/first.PNG")
    quilt(2).save("people/second one/1.png")
    quilt(3).save("people/second one/2.bmp")
    quilt(4).save("people/_.png")
    Path("people/.hidden.png").touch()
    Path("people/notes.txt").touch()
    return (
        compile_to("detector.plan", toy_detector()),
        compile_to("embedder.plan", embedder),
        "people",
    )


SCENES = [quilt(3), quilt(1), Image.new("RGB", (96, 72)), quilt(4)]
NAMES = [["second one"], ["first"], [], [None]]
# All toy faces have the same black border.
STRICT = "--similarity=0.9"


def test_it_shows_where_each_frames_time_goes(program, toys):
    done = program.call(*toys, *film(*SCENES), STRICT)
    assert names_in(done.stdout) == NAMES
    assert done.stdout.startswith("enrolled: 3;")
    assert "notes.txt: left out" in done.stderr
    lines = [line for line in done.stdout.splitlines() if line.startswith("frame")]
    assert len(lines) == 5
    assert lines[-1].startswith("frames: 4, and 0 dropped")
    for line in lines:
        *stages, (_, total) = re.findall(r"(\w+) (\d+\.\d+)", line)
        assert [name for name, _ in stages] == STAGES
        assert sum(float(each) for _, each in stages) == pytest.approx(float(total), abs=0.05)


def test_a_pipe_may_bring_frames_in_pieces_until_an_interrupt(program, toys):
    reading, writing = os.pipe()
    os.set_blocking(reading, False)
    command = [*program.command, *toys, "--raw", "-", "--camera", "nv12:96x72"]
    with subprocess.Popen(command, stdin=reading, stdout=subprocess.PIPE, text=True) as running:
        try:
            report = running.stdout.readline()
            for piece in np.array_split(np.frombuffer(nv12(quilt(1)), np.uint8), 3):
                os.write(writing, piece)
                time.sleep(0.02)
            report += running.stdout.readline() + running.stdout.readline()
            running.send_signal(signal.SIGINT)
            assert running.wait(timeout=60) == 0
        finally:
            os.close(reading)
            os.close(writing)
        assert names_in(report) == [["first"]]
        assert running.stdout.read().startswith("frames: 1,")


def preloading(program, *names):
    folder = program.command[0].parent / "test"
    # LD_PRELOAD cannot hold a path with a space.
    libraries = [shutil.copy(folder / f"libpreloaded_{name}.so", ".") for name in names]
    mock = {"MOCK_NODE": "video", "MOCK_FRAMES": "frames.nv12"}
    return {**os.environ, **mock, "LD_PRELOAD": " ".join(libraries)}


@pytest.mark.parametrize("flags", ["", "--frame --camera=nv12:96x72 --external-input=image"])
@pytest.mark.parametrize("source", ["--raw=frames.nv12", "--device=video"])
def test_more_frames_take_no_more_allocations(
    program, toys, compile_to, toy_detector, source, flags
):
    compile_to("small.plan", toy_detector(zoom=0.3))
    compile_to("detector.plan", toy_detector(), *flags.split())
    film(*SCENES * 3)
    environment = preloading(program, "counter", "camera")
    counts = []
    for frames in (1, 12):
        words = source, "--camera=nv12:96x72", f"--frames={frames}", "--refine=small.plan"
        done = program.call(*toys, *words, STRICT, env=environment)
        assert names_in(done.stdout) == (NAMES * 3)[:frames]
        assert f"and {int('device' in source)} dropped" in done.stdout
        counts.append(int(re.search(r"allocations: (\d+)", done.stderr)[1]))
    assert counts[0] == counts[1] > 0


def test_a_plan_for_other_frames_than_the_drivers_is_refused(
    program, toys, compile_to, toy_detector
):
    film(quilt(1))
    compile_to("detector.plan", toy_detector(), "--frame", "--camera=nv12:90x72", "--full-range")
    done = program.call(*toys, "--device=video", env=preloading(program, "camera"), status=1)
    assert "nv12:90x72 --full-range, but these frames need --camera nv12:96x72\n" in done.stderr


def test_bad_input_is_refused_with_its_cause(program, toys, compile_to, toy_detector):
    source = film(quilt(1))
    detector, embedder, people = toys

    def complaint(*words, status=1):
        return program.call(*words, status=status).stderr

    assert "--device" in complaint(*toys, status=2)
    assert "one of grey, rgb" in complaint(*toys, *source[:3], "mjpeg:96x72", status=2)
    assert "sides from 1" in complaint(*toys, *source[:3], "nv12:0x72", status=2)
    assert "give --camera" in complaint(*toys, *source[:2])
    assert "ends 10368 bytes into a frame" in complaint(*toys, *source[:3], "rgb:96x72")
    assert "absent: cannot open it" in complaint(*toys, "--raw=absent", *source[2:])
    assert "cannot read it: Is a directory" in complaint(*toys, "--raw=people", *source[2:])
    assert "not a V4L2 device" in complaint(*toys, "--device=frames.nv12")
    assert "absent: cannot list" in complaint(detector, embedder, "absent", *source)
    assert "none of the decoders" in complaint(embedder, detector, people, *source)
    Path("nobody").mkdir()
    assert "no photograph of a named face" in complaint(detector, embedder, "nobody", *source)
    quilt(5).save("people/a,b.png")
    assert "a,b.png: it has 2 names, but 1 face was found" in complaint(*toys, *source)
    Path("people/a,.png").write_bytes(Path("people/a,b.png").read_bytes())
    assert "one of its names is empty" in complaint(*toys, *source)
    Path("people/a,.png").write_text("no picture")
    assert "cannot read the picture" in complaint(*toys, *source)
    compile_to(detector, toy_detector(landmarks=0))
    assert "gives no landmarks" in complaint(*toys, *source, "--columns=xyxy,score")
