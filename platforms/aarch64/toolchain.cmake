# 64-bit ARM Linux, from the Cortex-A53 up.
set(INGOT_TARGET aarch64)
set(triple aarch64-linux-gnu)
set(cpu_flags "-march=armv8-a")
set(emulator qemu-aarch64 -cpu cortex-a53)
include(${CMAKE_CURRENT_LIST_DIR}/../linux/toolchain.cmake)
