cmake_minimum_required(VERSION 3.22)
project(ingot VERSION 0.2.0 LANGUAGES CXX
        DESCRIPTION "Compiles ONNX and TFLite models to plans that run without allocation on small devices")

include(CMakeDependentOption)
cmake_dependent_option(INGOT_BUILD_TOOLS "Build the compiler and the ingot command"
                       ${PROJECT_IS_TOP_LEVEL} "NOT CMAKE_CROSSCOMPILING" OFF)
option(INGOT_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(INGOT_BUILD_FOR_BOARD "Build an ingot command that has only run and bench"
                       ${PROJECT_IS_TOP_LEVEL} "CMAKE_CROSSCOMPILING;CMAKE_SYSTEM_NAME STREQUAL Linux" OFF)
cmake_dependent_option(INGOT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL}
                       "NOT CMAKE_SYSTEM_NAME STREQUAL Generic" OFF)
option(INGOT_FUZZ "Build the libFuzzer programs, which needs Clang" OFF)
option(INGOT_PORTABLE "Build the interpreter without SIMD, and so without xsimd" OFF)
set(INGOT_ONLY_STEP "" CACHE STRING "Build the engine and its tests for this kind of step alone")
option(INGOT_WARNINGS_AS_ERRORS "Fail on a warning in Ingot's own code" ${PROJECT_IS_TOP_LEVEL})

include(cmake/settings.cmake)
include(cmake/staged_headers.cmake)
include(cmake/instruction_sets.cmake)
include(cmake/interpreter.cmake)
include(cmake/add_model.cmake)
set_property(GLOBAL PROPERTY ingot_source_dir ${PROJECT_SOURCE_DIR})
set(INGOT_HOST_BINARY_DIR ${PROJECT_BINARY_DIR}/host CACHE PATH
    "Where ingot_add_model builds the ingot command, if it has none")

if(INGOT_BUILD_TOOLS)
  add_subdirectory(tools)
  set(INGOT_COMMAND $<TARGET_FILE:ingot>)
elseif(INGOT_BUILD_FOR_BOARD OR INGOT_BUILD_TESTS)
  add_subdirectory(tools/engine)
endif()
if(INGOT_BUILD_FOR_BOARD)
  add_subdirectory(tools/board)
endif()

if(PROJECT_IS_TOP_LEVEL AND INGOT_BOARD)
  add_subdirectory(platforms/cortex-m)
elseif(PROJECT_IS_TOP_LEVEL AND INGOT_BUILD_FOR_BOARD)
  add_subdirectory(platforms/linux)
elseif(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CROSSCOMPILING AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_subdirectory(platforms/trace)
endif()

if(INGOT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(INGOT_BUILD_EXAMPLES AND NOT CMAKE_SYSTEM_NAME STREQUAL "Generic")
  add_subdirectory(examples/face_detect)
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    add_subdirectory(examples/face_recognise)
  endif()
  add_subdirectory(examples/stream_audio)
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT SKBUILD)
  include(cmake/install.cmake)
endif()
