# 32-bit ARM Linux with NEON and fused multiply-add, from the Cortex-A7 up.
set(INGOT_TARGET armv7)
set(triple arm-linux-gnueabihf)
set(cpu_flags "-march=armv7-a -mfpu=neon-vfpv4 -mfloat-abi=hard")
set(emulator qemu-arm -cpu cortex-a7)
include(${CMAKE_CURRENT_LIST_DIR}/../linux/toolchain.cmake)
