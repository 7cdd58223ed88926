# make demo [MODEL=model.onnx] [IMAGE=picture.jpg] [FLAGS='compile options'] [DECODER=name]
#           [OPTIONS='options of face_detect']
#
# The root Makefile includes this file. The shell reads the paths from the environment, so that they
# may hold spaces and quotes.

.PHONY: demo
demo: build/ingot
	@cmake --build build --parallel $(JOBS) --target face_detect
	@mkdir -p build/demo
	@build/ingot compile "$${MODEL:-examples/face_detect/demo_face.onnx}" \
	  -o build/demo/model.plan $(FLAGS)
	@build/examples/face_detect/face_detect build/demo/model.plan \
	  "$${IMAGE:-examples/face_detect/astronaut.jpg}" -o build/demo/faces.png \
	  $${DECODER:+--decoder "$$DECODER"} $(OPTIONS)
