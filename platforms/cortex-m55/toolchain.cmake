# Cortex-M55 with Helium, for which Clang writes much better loops than GCC 12.
set(INGOT_TARGET cortex-m55)
set(INGOT_BOARD mps3-an547)
set(cpu_flags "-mcpu=cortex-m55 -mfloat-abi=hard")
set(clang clang++-19)
include(${CMAKE_CURRENT_LIST_DIR}/../cortex-m/toolchain.cmake)
