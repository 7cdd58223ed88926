# docs/fuzzing.md says how to use these.

add_library(ingot_plan_trials STATIC damage.cpp trial.cpp)
target_include_directories(ingot_plan_trials PUBLIC ..)
target_link_libraries(ingot_plan_trials PUBLIC ingot_engine Threads::Threads PRIVATE ingot_warnings)
target_compile_options(ingot_plan_trials PRIVATE -O1)

# The test NAME_seeds writes the folder seeds/NAME with a script of this folder.
function(ingot_seeds name script)
  add_test(NAME ${name}_seeds
           COMMAND ${INGOT_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/${script} seeds/${name} ${ARGN})
  set_tests_properties(${name}_seeds PROPERTIES FIXTURES_SETUP ${name}_seeds)
endfunction()

function(ingot_seeded_test name seeds)
  add_test(NAME ${name} COMMAND ${ARGN} seeds/${seeds})
  set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED ${seeds}_seeds)
endfunction()

if(INGOT_COMMAND)
  # Plans for this build's kernels, and ones for a microcontroller, which are packed otherwise.
  list(TRANSFORM ingot_instruction_sets REPLACE "_vnni|_fp16" "" OUTPUT_VARIABLE targets)
  list(TRANSFORM targets REPLACE "_" "-")
  list(TRANSFORM targets REPLACE "aarch64-fp16" "cortex-a55")
  list(TRANSFORM targets REPLACE "portable" "cortex-m4")
  list(REMOVE_DUPLICATES targets)
  if(richest_emulator)
    set(targets ${INGOT_TARGET})
  endif()
  ingot_seeds(plan plan_seeds.py ${INGOT_COMMAND} ${targets})
endif()

if(INGOT_COMMAND AND NOT INGOT_FUZZ)
  add_executable(replay_plans replay.cpp)
  target_link_libraries(replay_plans PRIVATE ingot_plan_trials ingot_warnings ingot_quick_build)
  ingot_seeded_test(damaged_plans plan replay_plans 300)
  if(richest_emulator)
    ingot_seeds(in_order plan_seeds.py ${INGOT_COMMAND} cortex-a53 cortex-a55)
    ingot_seeded_test(damaged_plans_on_cortex-a76 in_order
                      ${richest_emulator} $<TARGET_FILE:replay_plans> 20)
  endif()
  if(NOT CMAKE_CROSSCOMPILING)
    list(GET targets -1 target)
    ingot_seeds(threaded plan_seeds.py ${INGOT_COMMAND} ${target} --large)
    ingot_seeded_test(threaded_plans threaded replay_plans 0)
  endif()
endif()

if(NOT INGOT_BUILD_TOOLS)
  return()
endif()

add_executable(overlapping_plans overlaps.cpp)
target_link_libraries(overlapping_plans PRIVATE ingot_plan_trials ingot_warnings ingot_quick_build)
if(INGOT_FUZZ)
  ingot_seeded_test(overlapping_plans plan overlapping_plans)
else()
  # Only a sanitizer sees the fault.
  set_target_properties(overlapping_plans PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# NAME_fuzzer.cpp becomes the libFuzzer program fuzz_NAME, and a test of so many seeded runs.
function(ingot_fuzzer name runs)
  if(INGOT_FUZZ)
    add_executable(fuzz_${name} ${name}_fuzzer.cpp)
    target_compile_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    ingot_seeded_test(fuzz_${name} ${name} sh -c "rm -rf $0 && mkdir $0 && \"$@\"" found_${name}
                      $<TARGET_FILE:fuzz_${name}> -seed=1 -runs=${runs} -timeout=60 found_${name})
  else()
    # Never built; it tells editors and clang-tidy the flags.
    add_library(fuzz_${name} OBJECT EXCLUDE_FROM_ALL ${name}_fuzzer.cpp)
  endif()
  target_link_libraries(fuzz_${name} PRIVATE ${ARGN} ingot_warnings)
endfunction()

ingot_fuzzer(plan 30000 ingot_plan_trials)
ingot_fuzzer(npy 50000 ingot_files)
ingot_fuzzer(onnx 3000 ingot_compiler ingot_engine onnx_proto protobuf::libprotobuf)
ingot_fuzzer(tflite 3000 ingot_compiler ingot_engine)
if(INGOT_FUZZ)
  ingot_seeds(npy npy_seeds.py)
  ingot_seeds(onnx onnx_seeds.py)
  ingot_seeds(tflite tflite_seeds.py)
endif()
