# ingot_add_model(<target> MODEL <file> [NAME <name>] [TARGET <processor>...] [C_INTERFACE]
#                 [FLAGS <compile option>...] [FLAGS_<processor> <option>...] [DEPENDS <file>...]
#                 [EXTRA_KERNELS <kernel>...] [KERNELS_OF <file.plan>...]
#                 [EXPORT_FLAGS <export option>...])
#
# Compiles a model whenever it changes, into the header NAME.hpp with the namespace NAME, and gives
# <target> that header and ingot::ingot, and the plan's kernels as a source file of their own.
# docs/cpp-api.md describes the arguments.

include_guard(GLOBAL)

set(INGOT_COMMAND "" CACHE FILEPATH "An ingot command for this machine, to compile models with")

function(ingot_add_model target)
  include(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/aarch64.cmake)
  set(aarch64_targets)
  foreach(instruction_set IN LISTS ingot_aarch64_instruction_sets)
    list(APPEND aarch64_targets ${ingot_targets_of_${instruction_set}})
  endforeach()
  list(TRANSFORM aarch64_targets PREPEND FLAGS_ OUTPUT_VARIABLE keywords)
  cmake_parse_arguments(PARSE_ARGV 1 model "C_INTERFACE" "MODEL;NAME"
                        "TARGET;FLAGS;EXPORT_FLAGS;DEPENDS;EXTRA_KERNELS;KERNELS_OF;${keywords}")
  if(model_UNPARSED_ARGUMENTS OR NOT model_MODEL)
    message(FATAL_ERROR "usage: ingot_add_model(<target> MODEL <file> [NAME <name>] "
                        "[TARGET <processor>...] [C_INTERFACE] [FLAGS <option>...] "
                        "[FLAGS_<processor> <option>...] [DEPENDS <file>...] "
                        "[EXTRA_KERNELS <kernel>...] [KERNELS_OF <file.plan>...]) "
                        "[EXPORT_FLAGS <option>...])")
  elseif(NOT TARGET ${target})
    message(FATAL_ERROR "ingot_add_model: call add_executable or add_library for '${target}' first")
  endif()
  get_property(home TARGET ${target} PROPERTY BINARY_DIR)
  if(NOT home STREQUAL CMAKE_CURRENT_BINARY_DIR)
    message(FATAL_ERROR "ingot_add_model: call it in the folder that defines '${target}'")
  endif()
  cmake_path(ABSOLUTE_PATH model_MODEL NORMALIZE)
  if(NOT model_NAME)
    cmake_path(GET model_MODEL STEM LAST_ONLY model_NAME)
    string(TOLOWER "${model_NAME}" model_NAME)
    string(REGEX MATCHALL "[a-z0-9]+" words "${model_NAME}")
    list(JOIN words _ model_NAME)
    string(REGEX REPLACE "^([0-9].*)" "model_\\1" model_NAME "${model_NAME}")
  endif()
  if(NOT model_NAME)
    message(FATAL_ERROR "ingot_add_model: give a NAME for ${model_MODEL}")
  endif()
  if(NOT model_TARGET)
    set(model_TARGET ${INGOT_TARGET})
  endif()
  string(TOLOWER "${model_TARGET}" model_TARGET)
  string(REPLACE _ - model_TARGET "${model_TARGET}")
  list(REMOVE_DUPLICATES model_TARGET)
  set(richer_sets)
  if(model_TARGET MATCHES ";")
    _ingot_find_richer_sets("${model_TARGET}" richer_sets)
  endif()
  set(own_flags)
  foreach(processor IN LISTS aarch64_targets)
    string(REPLACE ";" "$<SEMICOLON>" joined "${model_FLAGS_${processor}}")
    if(NOT joined STREQUAL "")
      list(APPEND own_flags "-Dflags_${processor}=${joined}")
    endif()
  endforeach()

  list(TRANSFORM model_EXTRA_KERNELS PREPEND --extra-kernels= OUTPUT_VARIABLE room)
  foreach(plan IN LISTS model_KERNELS_OF)
    cmake_path(ABSOLUTE_PATH plan NORMALIZE)
    list(APPEND room "--kernels-of=${plan}")
    list(APPEND model_DEPENDS "${plan}")
  endforeach()

  set(sources ${CMAKE_CURRENT_BINARY_DIR}/ingot_models/${target})
  set(folder ${sources})
  get_property(has_configurations GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(has_configurations)
    string(APPEND folder /$<CONFIG>)
  endif()
  set(stem ${folder}/${model_NAME})
  # Names the functions that are this target's alone, though another has the same model.
  string(MD5 hash ${target})
  string(SUBSTRING ${hash} 0 8 hash)
  set(owner in_${hash})
  set(probe ${target}_ingot_probe)
  _ingot_add_probe(${probe} ${target})
  _ingot_find_command(command builder)

  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/compile_model.cmake)
  list(TRANSFORM richer_sets PREPEND ${stem}. OUTPUT_VARIABLE richer_flags)
  list(TRANSFORM richer_flags APPEND .flags)
  add_custom_command(
    OUTPUT ${stem}.hpp ${stem}.h ${stem}.cpp ${stem}.plan ${stem}.kernels.flags ${stem}.neon.flags
           ${richer_flags}
    COMMAND ${CMAKE_COMMAND} -Dcommand=${command} -Dprobe=$<TARGET_OBJECTS:${probe}>
            -Dmodel=${model_MODEL} -Dname=${model_NAME} "-Dprocessors=${model_TARGET}"
            "-Dflags=${model_FLAGS}" ${own_flags} -Dfolder=${folder} -Downer=${owner}
            "-Droom=${room}" "-Dexport_flags=${model_EXPORT_FLAGS}" -Dis_debug=$<CONFIG:Debug>
            -P ${script}
    DEPENDS ${model_MODEL} ${model_DEPENDS} ${command} ${builder} ${script}
            ${probe} $<TARGET_OBJECTS:${probe}>
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Compiling the model ${model_NAME}"
    VERBATIM)
  # A plan that has a section of its own lies in the source file of the C interface.
  if(model_EXPORT_FLAGS MATCHES "(^|;)--section")
    set(model_C_INTERFACE ON)
  endif()
  target_sources(${target} PRIVATE ${stem}.hpp $<$<BOOL:${model_C_INTERFACE}>:${stem}.cpp>)
  foreach(part kernels neon)
    set(source ${sources}/${model_NAME}.${part}.cpp)
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${part}.cpp.in ${source} @ONLY)
    target_sources(${target} PRIVATE ${source})
    # The compiler reads the flags from a file, since they are known only once the probe is built.
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS @${stem}.${part}.flags
                                SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
  endforeach()
  foreach(instruction_set IN LISTS richer_sets)
    _ingot_add_richer_kernels()
  endforeach()
  target_include_directories(${target} PRIVATE ${folder})
  target_compile_definitions(${target} PRIVATE INGOT_KERNELS_ELSEWHERE)
  # Unlike target_link_libraries, this goes with either of that command's signatures.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ingot::ingot)
endfunction()

# The instruction sets beyond the plainest that several targets have between them.
function(_ingot_find_richer_sets processors result)
  set(found)
  foreach(processor IN LISTS processors)
    if(NOT processor IN_LIST aarch64_targets)
      list(JOIN aarch64_targets ", " choices)
      message(FATAL_ERROR "ingot_add_model: '${processor}' cannot be one of several targets; "
                          "choose from ${choices}")
    endif()
    foreach(instruction_set IN LISTS ingot_aarch64_instruction_sets)
      if(processor IN_LIST ingot_targets_of_${instruction_set} AND ingot_march_of_${instruction_set})
        list(APPEND found ${instruction_set})
      endif()
    endforeach()
  endforeach()
  list(REMOVE_DUPLICATES found)
  set(${result} ${found} PARENT_SCOPE)
endfunction()

# Gives `target` the kernels again for `instruction_set`; it reads ingot_add_model's variables. The
# linker keeps one copy of each inline function, and might keep this build's copy of one from the
# standard library. So every symbol of the object but its entry point is made local.
function(_ingot_add_richer_kernels)
  if(NOT CMAKE_OBJCOPY)
    message(FATAL_ERROR "ingot_add_model: several targets need objcopy; set CMAKE_OBJCOPY")
  endif()
  # Libraries that share a generated file must wait for one target that makes it.
  set(compiled ${target}_ingot_${model_NAME})
  if(NOT TARGET ${compiled})
    add_custom_target(${compiled} DEPENDS ${stem}.hpp)
  endif()
  set(library ${compiled}_${instruction_set})
  set(entry ingot_${model_NAME}_${owner}_${instruction_set})
  set(source ${sources}/${model_NAME}.${instruction_set}.cpp)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/richer.cpp.in ${source} @ONLY)
  _ingot_add_object_like(${target} ${library} ${source}
                         -fno-lto $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
  set_target_properties(${library} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS @${stem}.${instruction_set}.flags)
  add_dependencies(${library} ${compiled})
  set(sealed ${stem}.${instruction_set}.o)
  add_custom_command(OUTPUT ${sealed}
    COMMAND ${CMAKE_OBJCOPY} --remove-section=.group --keep-global-symbol=${entry}
            $<TARGET_OBJECTS:${library}> ${sealed}
    DEPENDS ${library} $<TARGET_OBJECTS:${library}>
    VERBATIM)
  target_sources(${target} PRIVATE ${sealed})
endfunction()

# An object file that tells which processor the target's own are compiled for.
function(_ingot_add_probe probe target)
  if(TARGET ${probe})
    return()
  endif()
  set(options -w -fno-lto)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    # No macro tells a Cortex-A53 from an A72.
    list(APPEND options $<$<CXX_COMPILER_ID:GNU,Clang>:-frecord-gcc-switches>)
  endif()
  _ingot_add_object_like(${target} ${probe} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/processor_probe.cpp
                         ${options})
endfunction()

# An object library that is compiled as the target is, with all that its libraries bring, and with
# any further arguments as options.
function(_ingot_add_object_like target library source)
  add_library(${library} OBJECT EXCLUDE_FROM_ALL ${source})
  set(options SHELL:$<TARGET_PROPERTY:${target},COMPILE_FLAGS>
              $<TARGET_PROPERTY:${target},COMPILE_OPTIONS> ${ARGN})
  set_target_properties(${library} PROPERTIES
    COMPILE_OPTIONS "${options}"
    COMPILE_DEFINITIONS $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>
    INCLUDE_DIRECTORIES $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>
    LINK_LIBRARIES ingot::ingot
    UNITY_BUILD OFF)
endfunction()

# The ingot command, and the target that builds it if there is one.
function(_ingot_find_command command builder)
  get_property(installed GLOBAL PROPERTY ingot_installed_command)
  get_property(source GLOBAL PROPERTY ingot_source_dir)
  set(${builder} "" PARENT_SCOPE)
  if(INGOT_COMMAND)
    set(${command} ${INGOT_COMMAND} PARENT_SCOPE)
  elseif(TARGET ingot)
    set(${command} $<TARGET_FILE:ingot> PARENT_SCOPE)
    set(${builder} ingot PARENT_SCOPE)
  elseif(installed)
    set(${command} ${installed} PARENT_SCOPE)
  elseif(source)
    _ingot_build_for_host(${source} ${INGOT_HOST_BINARY_DIR})
    set(${command} ${INGOT_HOST_BINARY_DIR}/ingot PARENT_SCOPE)
    set(${builder} ingot_host PARENT_SCOPE)
  else()
    message(FATAL_ERROR "ingot_add_model: this installation has no compiler; set INGOT_COMMAND")
  endif()
endfunction()

# A project of its own, so that it takes the host's compiler and none of this build's flags.
function(_ingot_build_for_host source binary)
  if(NOT TARGET ingot_host)
    include(ExternalProject)
    ExternalProject_Add(ingot_host
      SOURCE_DIR ${source} BINARY_DIR ${binary} INSTALL_COMMAND ""
      CMAKE_ARGS -DINGOT_BUILD_EXAMPLES=OFF -DINGOT_BUILD_TESTS=OFF
                 -DINGOT_ONLY_INSTRUCTION_SETS=portable -DCMAKE_UNITY_BUILD=ON
                 -DINGOT_WARNINGS_AS_ERRORS=${INGOT_WARNINGS_AS_ERRORS}
      CMAKE_CACHE_ARGS "-DCMAKE_PREFIX_PATH:STRING=${CMAKE_PREFIX_PATH}"
      BUILD_ALWAYS ON BUILD_BYPRODUCTS ${binary}/ingot EXCLUDE_FROM_ALL ON)
  endif()
endfunction()
