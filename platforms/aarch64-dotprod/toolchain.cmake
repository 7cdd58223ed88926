# 64-bit ARM Linux with int8 dot products, from the Cortex-A55 and A76 up.
set(INGOT_TARGET aarch64-dotprod)
set(triple aarch64-linux-gnu)
set(cpu_flags "-march=armv8.2-a+dotprod")
set(emulator qemu-aarch64 -cpu cortex-a76)
include(${CMAKE_CURRENT_LIST_DIR}/../linux/toolchain.cmake)
