"""FetchContent from a git URL."""

import shutil

import pytest


@pytest.fixture(scope="module")
def url(root, shell, tmp_path_factory):
    """A repository of the files as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("remote") / "ingot"
    shutil.copytree(root, folder, ignore=shutil.ignore_patterns(".*", "build", "build-*"))
    git = ("git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    shell(*git, "init", "--initial-branch=main")
    shell(*git, "add", ".")
    shell(*git, "commit", "--message", "All")
    return folder.as_uri()


def test_a_cross_build_makes_its_own_compiler_for_the_host(app, root, url):
    # With the build beside the sources and the same warnings, ccache has the objects of build/.
    clone = app.folder / "_deps/ingot-src"
    app.configure(
        INGOT_URL=url,
        INGOT_HOST_BINARY_DIR=clone / "build",
        INGOT_WARNINGS_AS_ERRORS="ON",
        CMAKE_TOOLCHAIN_FILE=root / "platforms/armv7/toolchain.cmake",
    )
    # What it stored from here would name this folder as a dependency, as the path has a space.
    ccache = {"CCACHE_BASEDIR": str(clone), "CCACHE_READONLY": "1"}
    app.build(**ccache)
    app.check("qemu-arm")
    assert app.target() == "armv7"
    assert "Compiling the model" not in app.build(**ccache)


def test_the_interpreter_alone_needs_neither_protobuf_nor_onnx(app, ingot, url):
    app.configure(INGOT_URL=url, INGOT_COMMAND=ingot.command[0])
    app.build()
    app.check()
    cache = (app.folder / "CMakeCache.txt").read_text()
    assert "Protobuf_" not in cache
    assert "ONNX_DIR" not in cache
    assert "CMAKE_BUILD_TYPE:STRING=\n" in cache
