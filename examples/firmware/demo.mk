# make firmware [IMAGE=picture.jpg]                        the demo face detector
# make firmware-yunet MODEL=yunet.onnx [IMAGE=picture.jpg] YuNet at 320 x 320, on camera rows
#
# Each quantises the model, exports it, builds it for a Cortex-M4 and runs it under QEMU. The root
# Makefile includes this file. The shell reads MODEL and IMAGE from the environment, so that they
# may hold spaces and quotes.

FIRMWARE ?= build/$@
BOARD := platforms/cortex-m

.PHONY: firmware firmware-yunet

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
