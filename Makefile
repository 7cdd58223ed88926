# Short commands over CMake's presets. Each installs the Debian or Ubuntu packages that it lacks.
#
#   make                 the ingot command, at build/ingot
#   make demo            find the faces in a picture; see examples/face_detect/demo.mk
#   make firmware        the same as firmware on an emulated Cortex-M4; see examples/firmware
#   make deb, make wheel the packages, in build/dist
#   make board           a static `ingot run` and `ingot bench` for AArch64 and for ARMv7
#   make test            the tests on this machine, under QEMU, and of the packages
#   make test-NAME       one part of that, or a further check; docs/building.md lists them
#   make test-kernel TARGET=avx2 STEP=Conv
#                        rebuild and test one kind of step on one instruction set
#   make measure TARGET=aarch64 MODEL=model.onnx [FLAGS='compile options'] [CORE=...] [PROFILE=1]
#                        count the instructions of one inference under QEMU, and estimate its cycles
#   make lint            formatting and static checks
#   make clean

JOBS ?= $(shell nproc)
# A first build takes a third of the time. OFF, given before that, makes rebuilds quicker.
UNITY ?= ON
# The distribution's interpreter, which sees the distribution's NumPy.
PYTHON ?= /usr/bin/python3
# The first seed of test-differential, and the one after its last.
SEEDS ?= 0 300
EMULATED := aarch64 armv7
# Beside the host's, the builds that have kernels or sources of their own.
LINTED := cortex-a76 armv7 cortex-m0 cortex-m4 cortex-m55

# CMake's option for a folder of platforms/; nothing for any other name.
toolchain = $(addprefix --toolchain ,$(wildcard platforms/$1/toolchain.cmake))
CTEST := ctest --output-on-failure --no-tests=error --parallel $(JOBS) --test-dir
# Python compiles the few modules that are imported, as they are.
PIP_INSTALL := pip install --quiet --no-compile
# Lets the packages' builds take objects from this one. In a cached list of dependencies, ccache
# leaves a path with a space absolute, so another checkout would watch this one's files.
export CCACHE_BASEDIR := $(if $(word 2,$(CURDIR)),,$(CURDIR))

.DEFAULT_GOAL := build/ingot
.NOTPARALLEL:
.SECONDARY:
.PHONY: build/ingot build-packages board deb wheel test test-host test-python test-package \
  test-threads test-differential test-firmware test-flags test-kernel measure lint clean

build-packages:
	@scripts/install-packages build

# CMake writes this file only once it has configured without error.
build/cmake_install.cmake: | build-packages
	cmake --preset default -DCMAKE_UNITY_BUILD=$(UNITY)

build/%/cmake_install.cmake: | build-packages
	@scripts/install-packages $*
	cmake --preset $(if $(call toolchain,$*),cross -B build/$* $(call toolchain,$*),$*) \
	  -DCMAKE_UNITY_BUILD=$(UNITY)

build/ingot: build/cmake_install.cmake
	@cmake --build build --parallel $(JOBS) --target ingot

board: $(EMULATED:%=build/%/cmake_install.cmake)
	for target in $(EMULATED); do \
	  cmake --build build/$$target --parallel $(JOBS) --target ingot_for_board || exit; \
	done
	@ls -l $(EMULATED:%=build/%/ingot)

deb: build/ingot
	@scripts/install-packages deb
	rm -f build/dist/*.deb
	cpack --config build/CPackConfig.cmake -B build/dist

build/python/bin/pip: | build-packages
	@scripts/install-packages python
	$(PYTHON) -m venv --system-site-packages build/python

# With the compiler, warnings and folder depth of build/, ccache has most of the objects.
wheel: build/python/bin/pip
	rm -f build/dist/*.whl
	CXX=$${CXX:-c++} build/python/bin/pip wheel --no-deps --wheel-dir build/dist . \
	  --config-settings build-dir=build-wheel \
	  --config-settings cmake.define.INGOT_WARNINGS_AS_ERRORS=ON

test: test-host $(EMULATED:%=test-%) test-firmware test-differential test-python test-package

test-host: build/cmake_install.cmake
	@scripts/install-packages test
	cmake --build build --parallel $(JOBS)
	$(CTEST) build

test-%: build/ingot build/%/cmake_install.cmake
	@scripts/install-packages test $*
	cmake --build build/$* --parallel $(JOBS)
	$(CTEST) build/$* $(if $(SKIP),--exclude-regex '$(SKIP)')

test-firmware: build/ingot
	@scripts/install-packages test cortex-m55 $(EMULATED)
	$(PYTHON) -m pytest tests/firmware

test-kernel: | build-packages
	$(if $(and $(TARGET),$(STEP)),,$(error usage: make test-kernel TARGET=avx2 STEP=Conv))
	@scripts/install-packages $(if $(call toolchain,$(TARGET)),test '$(TARGET)')
	@JOBS=$(JOBS) PYTHON=$(PYTHON) scripts/test-kernel '$(TARGET)' '$(STEP)'

test-flags: build/ingot
	@scripts/install-packages test cortex-m55 $(EMULATED)
	INGOT_EVERY_FLAG=1 $(PYTHON) -m pytest tests/firmware/test_flags.py

test-differential: build/ingot build/python/bin/pip
	@scripts/install-packages test python
	$(PYTHON) -m venv build/differential
	build/differential/bin/$(PIP_INSTALL) -r tools/differential/requirements.txt
	build/differential/bin/python -m tools.differential --seeds $(SEEDS)
	build/python/bin/$(PIP_INSTALL) --no-deps -c tools/differential/requirements.txt onnxruntime
	build/python/bin/python -m pytest tests/operators/test_counted.py -k onnx_runtime
	build/python/bin/$(PIP_INSTALL) --no-deps ai-edge-litert==2.4.1
	build/python/bin/python -m pytest tests/tflite/test_layers.py -k test_litert

test-threads: build/ingot build/threads/cmake_install.cmake
	@scripts/install-packages test
	cmake --build build/threads --parallel $(JOBS) --target replay_plans
	$(CTEST) build/threads --tests-regex threaded

# Unoptimised and instrumented, the compiler takes seconds over a random graph.
test-sanitize: export INGOT_GRAPHS ?= 12

# The latest FlatBuffers and xsimd, for test-current.
build/current/cmake_install.cmake: | build/conda/bin/flatc
build/conda/bin/flatc:
	micromamba create --yes --quiet --prefix $(CURDIR)/build/conda -c conda-forge flatbuffers xsimd

test-python: build/ingot wheel
	@scripts/install-packages test
	build/python/bin/$(PIP_INSTALL) --no-deps --force-reinstall build/dist/*.whl
	build/python/bin/python -m pytest tests/python

test-package: deb wheel
	@scripts/install-packages test package
	$(PYTHON) -m pytest tests/package

measure: build/ingot
	$(if $(and $(TARGET),$(MODEL)),,$(error usage: make measure TARGET=aarch64 MODEL=model.onnx))
	@scripts/install-packages measure '$(TARGET)'
	@$(PYTHON) -m platforms.measure $(if $(filter-out 0,$(PROFILE)),--profile) \
	  $(addprefix --core=,$(CORE)) '$(TARGET)' '$(MODEL)' $(FLAGS)

lint: build/ingot $(LINTED:%=build/%/cmake_install.cmake)
	@scripts/install-packages lint
	JOBS=$(JOBS) BUILDS='build $(LINTED:%=build/%)' scripts/lint

clean:
	rm -rf build build-wheel

include $(wildcard examples/*/demo.mk tools/bench/bench.mk)
