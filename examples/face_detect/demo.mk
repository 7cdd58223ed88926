# make demo [MODEL=model.onnx] [IMAGE=picture.jpg] [FLAGS='compile options'] [DECODER=name]
#           [OPTIONS='options of face_detect']
#
# The root Makefile includes this file. The shell reads the paths from the environment, so that they
# may hold spaces and quotes. A model with open sizes gets those that the compiler suggests.

.PHONY: demo
demo: build/ingot
	@cmake --build build --parallel $(JOBS) --target face_detect
	@mkdir -p build/demo
	@compile() { build/ingot compile "$${MODEL:-examples/face_detect/demo_face.onnx}" \
	  -o build/demo/model.plan $(FLAGS) "$$@" 2> build/demo/messages.txt; }; \
	compile || { shape=$$(sed -n 's/^  try: --shape \([^ ]*\)$$/\1/p' build/demo/messages.txt); \
	  test -n "$$shape" && echo "note: the model's sizes are open; taking --shape $$shape" && \
	  compile --shape "$$shape"; }; \
	status=$$?; cat build/demo/messages.txt >&2; exit $$status
	@build/examples/face_detect/face_detect build/demo/model.plan \
	  "$${IMAGE:-examples/face_detect/astronaut.jpg}" -o build/demo/faces.png \
	  $${DECODER:+--decoder "$$DECODER"} $(OPTIONS)
