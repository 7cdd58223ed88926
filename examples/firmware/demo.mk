# make firmware [IMAGE=picture.jpg]                        the demo face detector
# make firmware-yunet MODEL=yunet.onnx [IMAGE=picture.jpg] YuNet at 320 x 320, on camera rows
# make firmware-listen [WAV=sound.wav]                     the keys of a telephone, by their tones
# make firmware-listen MODEL=model.onnx STREAM=pcm=1:160 WAV=sound.wav [LABELS=labels.txt]
#
# Each compiles the model, exports it, builds it for a Cortex-M4 and runs it under QEMU. The root
# Makefile includes this file. The shell reads the names of files from the environment, so that they
# may hold spaces and quotes.

FIRMWARE ?= build/$@
BOARD := platforms/cortex-m

.PHONY: firmware firmware-yunet firmware-listen

define build_and_run
	build/ingot export $(FIRMWARE)/model.plan -o $(FIRMWARE)/model
	arm-none-eabi-g++ -mcpu=cortex-m4 -mfloat-abi=hard -std=c++17 -Os -fno-exceptions -fno-rtti \
	  -ffunction-sections -fdata-sections -Wl,--gc-sections --specs=nano.specs -nostartfiles \
	  -I $(FIRMWARE)/model examples/firmware/$(program).cpp \
	  -I $(BOARD) $(BOARD)/*.cpp -L $(BOARD) -T $(BOARD)/boards/mps2-an386.ld \
	  -o $(FIRMWARE)/firmware.elf
	arm-none-eabi-size $(FIRMWARE)/firmware.elf
	cd $(FIRMWARE) && qemu-system-arm -M mps2-an386 -nic none -display none -monitor none \
	  -serial null -semihosting-config enable=on,target=native \
	  -icount shift=7,align=off,sleep=off -kernel firmware.elf
endef

firmware: program := pyramid
firmware: onnx := examples/face_detect/demo_face.onnx
firmware: camera := --grey --frame 192 --input 96
firmware: options := --frame --optimize memory

firmware-yunet: program := yunet
firmware-yunet: onnx := "$${MODEL:?name a YuNet file with MODEL=yunet.onnx}"
firmware-yunet: camera := --frame 320 --input 320
firmware-yunet: options := --shape input=1x3x320x320 --frame --swap-rb --camera-rows \
  --arena-limit 256K

firmware firmware-yunet: build/ingot
	@scripts/install-packages firmware
	$(PYTHON) examples/firmware/prepare.py "$${IMAGE:-examples/face_detect/astronaut.jpg}" \
	  $(FIRMWARE) $(camera)
	build/ingot compile $(onnx) -o $(FIRMWARE)/model.plan --target cortex-m4 \
	  --int8 $(FIRMWARE)/samples $(options)
	$(build_and_run)

firmware-listen: program := listen
firmware-listen: build/ingot
	@scripts/install-packages firmware
	@mkdir -p $(FIRMWARE)
ifdef MODEL
	cat "$${WAV:?name a recording with WAV=sound.wav}" > $(FIRMWARE)/sound.wav
	cat "$${LABELS:-/dev/null}" > $(FIRMWARE)/labels.txt
	build/ingot compile "$$MODEL" -o $(FIRMWARE)/model.plan --target cortex-m4 \
	  $${STREAM:+--stream "$$STREAM"} $(FLAGS)
else
	$(PYTHON) examples/firmware/keypad.py $(FIRMWARE)
	cat "$${WAV:-$(FIRMWARE)/dialling.wav}" > $(FIRMWARE)/sound.wav
	build/ingot compile $(FIRMWARE)/keypad.onnx -o $(FIRMWARE)/model.plan --target cortex-m4 \
	  --stream pcm=1:128 $(FLAGS)
endif
	$(build_and_run)
