cmake_minimum_required(VERSION 3.22)
project(ingot VERSION 0.1.0 LANGUAGES CXX)

include(CMakeDependentOption)
cmake_dependent_option(INGOT_BUILD_TOOLS "Build the compiler and the ingot command"
                       ${PROJECT_IS_TOP_LEVEL} "NOT CMAKE_CROSSCOMPILING" OFF)
option(INGOT_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(INGOT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL}
                       "NOT CMAKE_SYSTEM_NAME STREQUAL Generic" OFF)
option(INGOT_PORTABLE "Build the interpreter without SIMD, and so without xsimd" OFF)
option(INGOT_WARNINGS_AS_ERRORS "Fail on a warning in Ingot's own code" ${PROJECT_IS_TOP_LEVEL})

include(cmake/settings.cmake)
include(cmake/staged_headers.cmake)
include(cmake/instruction_sets.cmake)
include(cmake/interpreter.cmake)

# INGOT_COMMAND is the ingot command, for whatever compiles a plan while building or testing.
if(INGOT_BUILD_TOOLS)
  set(INGOT_COMMAND $<TARGET_FILE:ingot>)
  add_subdirectory(tools/compiler)
  add_subdirectory(tools/engine)
  add_subdirectory(tools/files)
  add_subdirectory(tools/export)
  add_subdirectory(tools/cli)
else()
  find_program(INGOT_COMMAND ingot HINTS ${PROJECT_SOURCE_DIR}/build NO_CMAKE_FIND_ROOT_PATH)
endif()

if(PROJECT_IS_TOP_LEVEL AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_subdirectory(platforms/linux)
elseif(PROJECT_IS_TOP_LEVEL AND INGOT_BOARD)
  add_subdirectory(platforms/cortex-m)
endif()

if(INGOT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(INGOT_BUILD_EXAMPLES AND NOT CMAKE_SYSTEM_NAME STREQUAL "Generic")
  add_subdirectory(examples/face_detect)
  add_subdirectory(examples/stream_audio)
endif()

