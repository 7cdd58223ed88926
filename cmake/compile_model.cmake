# The build step of ingot_add_model. From the object file `probe`, it decides the plan's target and
# the flags of the kernels' source files. It then compiles and exports the model.

cmake_minimum_required(VERSION 3.22)
include(${CMAKE_CURRENT_LIST_DIR}/aarch64.cmake)

file(STRINGS "${probe}" facts REGEX "^INGOT_PROBE " LIMIT_COUNT 1)
if(NOT facts MATCHES "target=([a-z0-9-]+)")
  message(FATAL_ERROR "ingot_add_model: ${probe} does not tell which processor it is for")
endif()
set(detected ${CMAKE_MATCH_1})
string(REGEX REPLACE ".* instruction_set=([a-z0-9_]+).*" "\\1" instruction_set "${facts}")
if(NOT processors)
  set(processors ${detected})
  _ingot_core_of("${probe}" core)
  _ingot_target_for_core("${core}" ${instruction_set} processors)
endif()
set(stem "${folder}/${name}")

# These follow the target's own flags, and so prevail.
set(kernel_flags "-DINGOT_KERNELS_APART -DNDEBUG")
if(NOT facts MATCHES "microcontroller")
  string(APPEND kernel_flags " -O2 -fno-lto")
elseif(NOT facts MATCHES "optimised" OR is_debug)
  string(APPEND kernel_flags " -Os")
endif()
if(processors MATCHES ";")
  include(${CMAKE_CURRENT_LIST_DIR}/fleet.cmake)
endif()
set(neon_flags "")
if(facts MATCHES "may_have_neon")
  set(neon_flags "${kernel_flags} -DINGOT_BEST_KERNELS -mfpu=neon")
  if(facts MATCHES "before_armv7")
    # GCC warns that this overrides any -mcpu, and the warning has no name.
    string(APPEND neon_flags " -march=armv7-a -w")
  endif()
  string(APPEND kernel_flags " -DINGOT_MAY_HAVE_NEON")
elseif(NOT kernel_flags MATCHES "INGOT_MAY_HAVE")
  string(APPEND kernel_flags " -DINGOT_BEST_KERNELS")
endif()
file(WRITE "${stem}.kernels.flags" "${kernel_flags}\n")
file(WRITE "${stem}.neon.flags" "${neon_flags}\n")

set(plans)
foreach(processor IN LISTS processors)
  set(plan "${stem}.plan")
  if(plans)
    set(plan "${stem}.${processor}.plan")
  endif()
  list(APPEND plans "${plan}")
  execute_process(COMMAND "${command}" compile "${model}" -o "${plan}" --target ${processor}
                          ${flags} ${flags_${processor}}
                  COMMAND_ERROR_IS_FATAL ANY)
endforeach()
execute_process(COMMAND "${command}" export ${plans} -o "${folder}" --name ${name} --model-only
                        ${room} ${export_flags}
                COMMAND_ERROR_IS_FATAL ANY)

# Whoever includes a header must know that the kernels are compiled apart, and by which target.
foreach(header "${stem}.hpp" "${stem}.h")
  file(READ "${header}" text)
  file(WRITE "${header}" "#define INGOT_OWNER_OF_${name} ${owner}\n${text}")
endforeach()
