# What `make measure` needs for a Linux target: a plugin for the host's QEMU, and a program for it.

if(CMAKE_CROSSCOMPILING)
  add_executable(measured_run EXCLUDE_FROM_ALL measured_run.cpp)
  target_include_directories(measured_run PRIVATE ${PROJECT_SOURCE_DIR}/tools)
  target_link_libraries(measured_run PRIVATE ingot::ingot ingot_warnings)
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
  file(GENERATE OUTPUT emulator.txt CONTENT "${emulator}\n")
else()
  add_library(count_instructions MODULE count_instructions.cpp)
  target_link_libraries(count_instructions PRIVATE ingot_warnings ${CMAKE_DL_LIBS})
endif()
