# make bench MODELS='a.onnx b.onnx:1x3x320x320' [FLAGS='--threads 2 --chart chart.svg']
# make bench-kernels

BENCH_TOOLS ?= build/bench-tools

.PHONY: bench bench-kernels
bench: build/ingot $(BENCH_TOOLS)/installed
	cmake --build build --target fma_peak
	$(BENCH_TOOLS)/bin/python -m tools.bench $(or $(MODELS),examples/face_detect/demo_face.onnx) $(FLAGS)

bench-kernels: build/ingot
	cmake --build build --target bench_kernels
	build/tools/bench/bench_kernels

# pnnx asks for PyTorch, and ncnn for OpenCV; converting and running ONNX files needs neither.
$(BENCH_TOOLS)/installed:
	$(PYTHON) -m venv $(BENCH_TOOLS) $(BENCH_TOOLS)/onnx2tf
	$(BENCH_TOOLS)/bin/pip install --quiet onnx onnxruntime openvino ai-edge-litert matplotlib
	$(BENCH_TOOLS)/bin/pip install --quiet --no-deps MNN ncnn pnnx
	$(BENCH_TOOLS)/onnx2tf/bin/pip install --quiet onnx2tf
	touch $@
