# Cortex-M7 with its double-precision FPU.
set(INGOT_TARGET cortex-m7)
set(INGOT_BOARD mps2-an500)
set(cpu_flags "-mcpu=cortex-m7 -mfpu=fpv5-d16 -mfloat-abi=hard")
include(${CMAKE_CURRENT_LIST_DIR}/../cortex-m/toolchain.cmake)
