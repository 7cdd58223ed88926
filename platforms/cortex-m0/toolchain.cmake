# Cortex-M0, on a micro:bit that QEMU gives enough memory for any model.
set(INGOT_TARGET cortex-m0)
set(INGOT_BOARD microbit)
set(cpu_flags "-mcpu=cortex-m0 -mfloat-abi=soft")
set(board_options -global nrf51-soc.flash-size=0x1000000 -global nrf51-soc.sram-size=0x1000000)
include(${CMAKE_CURRENT_LIST_DIR}/../cortex-m/toolchain.cmake)
