# Each folder here that holds C++ becomes one program, test_FOLDER, so a new file or folder needs no
# edit.

set(interpreter_only catalogue vision)
set(without_importer graph optimise lower schedule arena interpreter quantise engine files)

find_package(Threads REQUIRED)

add_library(ingot_test_main STATIC main.cpp)
target_compile_options(ingot_test_main PRIVATE -O0)
target_compile_definitions(ingot_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_include_directories(ingot_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(ingot_test_main PUBLIC ingot_doctest)

function(ingot_test name sources)
  add_executable(test_${name} ${sources})
  target_compile_definitions(test_${name} PRIVATE INGOT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(test_${name} PRIVATE
    ${ARGN} ingot::ingot ingot_test_main ingot_warnings ingot_quick_build Threads::Threads)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

# Under INGOT_ONLY_STEP, leaves in the list only the rig and the tests that make such a step.
function(ingot_keep_tests_of_step list)
  if(NOT INGOT_ONLY_STEP)
    return()
  endif()
  set(kept)
  foreach(source IN LISTS ${list})
    file(STRINGS ${source} uses REGEX "Create${INGOT_ONLY_STEP}(Direct)?\\(")
    if(uses)
      list(APPEND kept ${source})
    endif()
  endforeach()
  if(NOT kept)
    message(FATAL_ERROR "no test in tests/steps makes a step of the kind '${INGOT_ONLY_STEP}'")
  endif()
  set_source_files_properties(steps/rig.cpp PROPERTIES
                              COMPILE_DEFINITIONS INGOT_ONLY_STEP=${INGOT_ONLY_STEP})
  set(${list} ${kept} steps/rig.cpp PARENT_SCOPE)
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
  if(folder STREQUAL steps)
    ingot_keep_tests_of_step(sources)
    ingot_test(${folder} "${sources}" ingot_engine)
  elseif(folder IN_LIST interpreter_only)
    ingot_test(${folder} "${sources}")
  elseif(INGOT_BUILD_TOOLS AND folder IN_LIST without_importer)
    ingot_test(${folder} "${sources}" ${tools})
  elseif(INGOT_BUILD_TOOLS)
    ingot_test(${folder} "${sources}" ingot_compiler onnx_proto protobuf::libprotobuf ${tools})
  endif()
endforeach()

# The emulated Cortex-A53 runs only the plainest of AArch64's builds.
if(CMAKE_CROSSCOMPILING_EMULATOR AND INGOT_TARGET AND aarch64_fp16 IN_LIST ingot_instruction_sets)
  set(richest_emulator ${CMAKE_CROSSCOMPILING_EMULATOR} -cpu cortex-a76)
  add_test(NAME steps_on_cortex-a76 COMMAND ${richest_emulator} $<TARGET_FILE:test_steps>)
endif()

add_subdirectory(fuzz)

if(INGOT_BUILD_FOR_BOARD AND INGOT_COMMAND AND INGOT_TARGET AND CMAKE_CROSSCOMPILING_EMULATOR)
  add_test(NAME board WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND ${INGOT_PYTHON} -m pytest tests/board)
  list(JOIN CMAKE_CROSSCOMPILING_EMULATOR " " emulator)
  set(environment INGOT=${INGOT_COMMAND} INGOT_ON_BOARD=$<TARGET_FILE:ingot_for_board>
                  INGOT_EMULATOR=${emulator} INGOT_TARGET=${INGOT_TARGET})
  set_tests_properties(board PROPERTIES ENVIRONMENT "${environment}")
endif()

if(NOT INGOT_BUILD_TOOLS)
  return()
endif()

foreach(instruction_set IN LISTS ingot_instruction_sets)
  add_test(NAME engine_exports_${instruction_set} COMMAND ${CMAKE_COMMAND}
    -DNM=${CMAKE_NM} -DENTRY=ingot_engine_${instruction_set}
    -DOBJECT=${PROJECT_BINARY_DIR}/tools/engine/${instruction_set}.o
    -P ${CMAKE_CURRENT_SOURCE_DIR}/engine/exports.cmake)
endforeach()

# Each test_*.py is one test. It finds the ingot command in the environment.
file(GLOB scripts RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */test_*.py)
# These need the packages or a cross build.
list(FILTER scripts EXCLUDE REGEX "^(board|firmware|package|python)/")
if(NOT INGOT_BUILD_EXAMPLES)
  list(FILTER scripts EXCLUDE REGEX "^examples/|face_detect")
endif()
if(CMAKE_CXX_FLAGS_DEBUG MATCHES "sanitize" AND CMAKE_BUILD_TYPE STREQUAL "Debug")
  # QEMU cannot map AddressSanitizer's shadow memory.
  list(FILTER scripts EXCLUDE REGEX "emulated")
  # These test Python and the headers' text, which are the same in every build.
  list(FILTER scripts EXCLUDE REGEX "^(bench|measure|structure)/")
endif()
foreach(script IN LISTS scripts)
  string(REGEX REPLACE "/test_(.*)\\.py" "_\\1" name ${script})
  add_test(NAME ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
           COMMAND ${INGOT_PYTHON} -m pytest tests/${script})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT INGOT=${INGOT_COMMAND})
endforeach()

# Never built here; it tells editors and clang-tidy the flags.
add_library(package_app OBJECT EXCLUDE_FROM_ALL package/app/main.cpp)
target_link_libraries(package_app PRIVATE ingot::ingot)
