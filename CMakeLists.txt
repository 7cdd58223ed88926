cmake_minimum_required(VERSION 3.22)
project(ingot VERSION 0.1.0 LANGUAGES CXX)

include(CMakeDependentOption)
cmake_dependent_option(INGOT_BUILD_TOOLS "Build the compiler and the ingot command"
                       ${PROJECT_IS_TOP_LEVEL} "NOT CMAKE_CROSSCOMPILING" OFF)
option(INGOT_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(INGOT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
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
  add_subdirectory(tools/cli)
else()
  find_program(INGOT_COMMAND ingot HINTS ${PROJECT_SOURCE_DIR}/build NO_CMAKE_FIND_ROOT_PATH)
endif()

if(INGOT_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

if(INGOT_BUILD_EXAMPLES)
  file(GLOB examples CONFIGURE_DEPENDS examples/*/CMakeLists.txt)
  foreach(example IN LISTS examples)
    cmake_path(GET example PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endif()

if(PROJECT_IS_TOP_LEVEL AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  add_subdirectory(platforms/linux)
endif()
