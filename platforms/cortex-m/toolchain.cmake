# What the Cortex-M targets share. Each first sets `INGOT_BOARD` and `cpu_flags`, and may set
# `board_options` for QEMU, and `clang` to compile with that in place of GCC.

set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

set(gcc arm-none-eabi-g++)
set(CMAKE_CXX_COMPILER ${gcc})
set(CMAKE_CXX_FLAGS_INIT "-mthumb ${cpu_flags} -ffunction-sections -fdata-sections")
string(APPEND CMAKE_CXX_FLAGS_INIT " -fno-exceptions -fno-rtti -fno-threadsafe-statics")
set(CMAKE_EXE_LINKER_FLAGS_INIT "--specs=nano.specs -nostartfiles -Wl,--gc-sections")

if(clang)
  # Clang brings no libraries for bare metal, so it takes GCC's headers, and GCC links.
  separate_arguments(flags UNIX_COMMAND ${cpu_flags})
  execute_process(COMMAND ${gcc} ${flags} -xc++ -fsyntax-only -v /dev/null
                  ERROR_VARIABLE log COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "\n [^ \n]*/arm-none-eabi/include[^ \n]*" folders "${log}")
  list(TRANSFORM folders REPLACE "\n " " -isystem ")
  string(APPEND CMAKE_CXX_FLAGS_INIT " --target=arm-none-eabi -fshort-enums -nostdlibinc" ${folders})
  string(APPEND CMAKE_EXE_LINKER_FLAGS_INIT " -Wl,-z,noexecstack")
  set(CMAKE_CXX_COMPILER ${clang})
endif()
set(INGOT_LINK_COMMAND "${gcc} -mthumb ${cpu_flags}")
set(CMAKE_CXX_LINK_EXECUTABLE
    "${INGOT_LINK_COMMAND} <LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")

# With -icount, each instruction takes 128 ns of the board's time, so a timer counts them exactly.
set(CMAKE_CROSSCOMPILING_EMULATOR
    qemu-system-arm -M ${INGOT_BOARD} ${board_options} -nic none -display none -monitor none
    -serial null -semihosting-config enable=on,target=native
    -icount shift=7,align=off,sleep=off -kernel)

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
