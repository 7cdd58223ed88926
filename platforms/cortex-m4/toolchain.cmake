# Cortex-M4 with its FPU.
set(INGOT_TARGET cortex-m4)
set(INGOT_BOARD mps2-an386)
set(cpu_flags "-mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=hard")
include(${CMAKE_CURRENT_LIST_DIR}/../cortex-m/toolchain.cmake)
