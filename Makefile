# Short commands over CMake's presets. Each installs the Debian or Ubuntu packages that it lacks.
#
#   make                 the ingot command, at build/ingot
#   make demo            find the faces in a picture; see examples/face_detect/demo.mk
#   make test            every test, on this machine and under QEMU
#   make test-host       only this machine's; likewise test-aarch64, test-armv7 and test-sanitize
#   make measure TARGET=aarch64 MODEL=model.onnx [FLAGS='compile options'] [PROFILE=1]
#                        count the instructions of one inference under QEMU
#   make lint            formatting and static checks
#   make clean

JOBS ?= $(shell nproc)
# The distribution's interpreter, which sees the distribution's NumPy.
PYTHON ?= /usr/bin/python3
EMULATED := aarch64 armv7

CTEST := ctest --output-on-failure --no-tests=error --parallel $(JOBS) --test-dir

.DEFAULT_GOAL := build/ingot
.NOTPARALLEL:
.SECONDARY:
.PHONY: build/ingot build-packages test test-host measure lint clean

build-packages:
	@scripts/install-packages build

# CMake writes this file only once it has configured without error.
build/cmake_install.cmake: | build-packages
	cmake --preset default

build/%/cmake_install.cmake: | build-packages
	cmake --preset $*

build/ingot: build/cmake_install.cmake
	@cmake --build build --parallel $(JOBS) --target ingot

test: test-host $(EMULATED:%=test-%)

test-host: build/cmake_install.cmake
	@scripts/install-packages test
	cmake --build build --parallel $(JOBS)
	$(CTEST) build

packages-sanitize:
	@scripts/install-packages test

packages-%: build/ingot
	@scripts/install-packages test $*

test-%: packages-% build/%/cmake_install.cmake
	cmake --build build/$* --parallel $(JOBS)
	$(CTEST) build/$*

measure: build/ingot
	$(if $(and $(TARGET),$(MODEL)),,$(error usage: make measure TARGET=aarch64 MODEL=model.onnx))
	@scripts/install-packages measure '$(TARGET)'
	@$(PYTHON) -m platforms.measure $(if $(filter-out 0,$(PROFILE)),--profile) \
	  '$(TARGET)' '$(MODEL)' $(FLAGS)

lint: build/cmake_install.cmake
	@scripts/install-packages lint
	JOBS=$(JOBS) scripts/lint

clean:
	rm -rf build

include $(wildcard examples/*/demo.mk)
