# Cortex-M33 with its DSP extension and FPU.
set(INGOT_TARGET cortex-m33)
set(INGOT_BOARD mps2-an505)
set(cpu_flags "-mcpu=cortex-m33 -mfpu=fpv5-sp-d16 -mfloat-abi=hard")
include(${CMAKE_CURRENT_LIST_DIR}/../cortex-m/toolchain.cmake)
