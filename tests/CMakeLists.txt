# Each folder here that holds C++ becomes one program, test_FOLDER, so a new file or folder needs no
# edit. The folders that test kernels become one program per instruction set, test_FOLDER_SET.

set(per_instruction_set kernels steps)
set(interpreter_only vision)
set(without_importer graph optimise lower schedule arena interpreter quantise engine files)

find_package(Threads REQUIRED)
include(CheckCXXSourceRuns)

add_library(ingot_test_main STATIC main.cpp)
target_compile_options(ingot_test_main PRIVATE -O0)
target_compile_definitions(ingot_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_include_directories(ingot_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(ingot_test_main PUBLIC ingot_doctest)

function(ingot_test_program name sources)
  add_executable(test_${name} ${sources})
  target_compile_definitions(test_${name} PRIVATE INGOT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(test_${name} PRIVATE
    ${ARGN} ingot::ingot ingot_test_main ingot_warnings ingot_quick_build Threads::Threads)
endfunction()

function(ingot_test name sources)
  ingot_test_program(${name} "${sources}" ${ARGN})
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

function(ingot_test_on instruction_set folder sources)
  set(name ${folder}_${instruction_set})
  ingot_test_program(${name} "${sources}")
  target_compile_options(test_${name} PRIVATE ${ingot_flags_${instruction_set}})
  if(NOT CMAKE_CROSSCOMPILING)
    check_cxx_source_runs("#include <sys/auxv.h>
      int main() { return (${ingot_probe_${instruction_set}}) ? 0 : 1; }" cpu_has_${instruction_set})
  endif()
  if(CMAKE_CROSSCOMPILING OR cpu_has_${instruction_set})
    add_test(NAME ${name} COMMAND test_${name})
  else()
    set_target_properties(test_${name} PROPERTIES EXCLUDE_FROM_ALL ON)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "this CPU lacks ${instruction_set}")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "lacks")
  endif()
endfunction()

file(GLOB folders RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */*.cpp)
list(TRANSFORM folders REPLACE "/.*" "")
list(REMOVE_DUPLICATES folders)
list(REMOVE_ITEM folders fuzz package support)

# What tests of the tools share. Its headers serve the other tests too.
file(GLOB support CONFIGURE_DEPENDS support/*.cpp)
if(INGOT_BUILD_TOOLS AND support)
  add_library(ingot_test_support STATIC ${support})
  target_link_libraries(ingot_test_support PRIVATE
    ingot_back_end ingot_engine ingot_test_main ingot_warnings ingot_quick_build)
endif()
set(tools $<TARGET_NAME_IF_EXISTS:ingot_test_support> ingot_back_end ingot_engine ingot_files)

if(INGOT_BUILD_TOOLS)
  find_package(Protobuf REQUIRED)
  find_package(ONNX REQUIRED)
endif()

foreach(folder IN LISTS folders)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  if(folder IN_LIST per_instruction_set)
    foreach(instruction_set IN LISTS ingot_instruction_sets)
      ingot_test_on(${instruction_set} ${folder} "${sources}")
    endforeach()
  elseif(folder IN_LIST interpreter_only)
    ingot_test(${folder} "${sources}")
  elseif(INGOT_BUILD_TOOLS AND folder IN_LIST without_importer)
    ingot_test(${folder} "${sources}" ${tools})
  elseif(INGOT_BUILD_TOOLS)
    ingot_test(${folder} "${sources}" ingot_compiler onnx_proto protobuf::libprotobuf ${tools})
  endif()
endforeach()

if(NOT INGOT_BUILD_TOOLS)
  return()
endif()

add_subdirectory(fuzz)

foreach(instruction_set IN LISTS ingot_instruction_sets)
  add_test(NAME engine_exports_${instruction_set} COMMAND ${CMAKE_COMMAND}
    -DNM=${CMAKE_NM} -DENTRY=ingot_engine_${instruction_set}
    -DOBJECT=${PROJECT_BINARY_DIR}/tools/engine/${instruction_set}.o
    -P ${CMAKE_CURRENT_SOURCE_DIR}/engine/exports.cmake)
endforeach()

# Each test_*.py is one test. It finds the ingot command in the environment.
file(GLOB scripts RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */test_*.py)
if(CMAKE_CXX_FLAGS_DEBUG MATCHES "sanitize" AND CMAKE_BUILD_TYPE STREQUAL "Debug")
  # QEMU cannot map AddressSanitizer's shadow memory.
  list(FILTER scripts EXCLUDE REGEX "emulated")
endif()
foreach(script IN LISTS scripts)
  string(REGEX REPLACE "/test_(.*)\\.py" "_\\1" name ${script})
  add_test(NAME ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND ${INGOT_PYTHON} -m pytest tests/${script})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT INGOT=${INGOT_COMMAND})
endforeach()
