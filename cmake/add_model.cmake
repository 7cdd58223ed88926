# ingot_add_model(<target> MODEL <file.onnx> [NAME <name>] [TARGET <processor>] [C_INTERFACE]
#                 [FLAGS <compile option>...] [DEPENDS <file>...])
#
# Compiles a model whenever it changes, into the header NAME.hpp with the namespace NAME, and gives
# <target> that header and ingot::ingot. docs/cpp-api.md describes the arguments.

include_guard(GLOBAL)

set(INGOT_COMMAND "" CACHE FILEPATH "An ingot command for this machine, to compile models with")

function(ingot_add_model target)
  cmake_parse_arguments(PARSE_ARGV 1 model "C_INTERFACE" "MODEL;NAME;TARGET" "FLAGS;DEPENDS")
  if(model_UNPARSED_ARGUMENTS OR NOT model_MODEL)
    message(FATAL_ERROR "usage: ingot_add_model(<target> MODEL <file.onnx> [NAME <name>] "
                        "[TARGET <processor>] [C_INTERFACE] [FLAGS <option>...] [DEPENDS <file>...])")
  elseif(NOT TARGET ${target})
    message(FATAL_ERROR "ingot_add_model: call add_executable or add_library for '${target}' first")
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

  set(folder ${CMAKE_CURRENT_BINARY_DIR}/ingot_models/${target})
  set(stem ${folder}/${model_NAME})
  set(processor ${model_TARGET})
  if(NOT processor)
    set(processor $<TARGET_PROPERTY:${target},INGOT_TARGET>)
    # The target's options may yet change, until the end of this directory.
    cmake_language(EVAL CODE "cmake_language(DEFER CALL _ingot_choose_processor [[${target}]])")
  endif()
  _ingot_find_command(command builder)

  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${stem}.hpp ${stem}.h ${stem}.cpp ${stem}.plan
    COMMAND ${command} compile ${model_MODEL} -o ${stem}.plan --target ${processor} ${model_FLAGS}
    COMMAND ${command} export ${stem}.plan -o ${folder} --name ${model_NAME} --model-only
    DEPENDS ${model_MODEL} ${model_DEPENDS} ${command} ${builder}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Compiling the model ${model_NAME}"
    VERBATIM)
  target_sources(${target} PRIVATE ${stem}.hpp $<$<BOOL:${model_C_INTERFACE}>:${stem}.cpp>)
  target_include_directories(${target} PRIVATE ${folder})
  # Unlike target_link_libraries, this goes with either of that command's signatures.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES ingot::ingot)
endfunction()

# Asks the compiler which processor it builds the target for, unless INGOT_TARGET says.
function(_ingot_choose_processor target)
  set(processor ${INGOT_TARGET})
  if(NOT processor)
    get_property(options TARGET ${target} PROPERTY COMPILE_OPTIONS)
    get_property(library TARGET ingot::ingot PROPERTY INTERFACE_COMPILE_DEFINITIONS)
    get_property(definitions TARGET ${target} PROPERTY COMPILE_DEFINITIONS)
    string(REGEX MATCHALL "-m[^;>]+|--target=[^;>]+" options "${options}")
    if("INGOT_PORTABLE" IN_LIST library OR "INGOT_PORTABLE" IN_LIST definitions)
      list(APPEND options -DINGOT_PORTABLE)
    endif()
    set(CMAKE_TRY_COMPILE_CONFIGURATION ${CMAKE_BUILD_TYPE})
    try_compile(ingot_probe_compiles ${CMAKE_CURRENT_BINARY_DIR}/ingot_models/probe
                ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/processor_probe.cpp
                COMPILE_DEFINITIONS ${options} OUTPUT_VARIABLE log)
    if(log MATCHES "processor is ([a-z0-9-]+)")
      set(processor ${CMAKE_MATCH_1})
    elseif(CMAKE_CROSSCOMPILING)
      message(FATAL_ERROR "ingot_add_model: the toolchain does not tell which processor '${target}' "
                          "is for. Set INGOT_TARGET, or pass TARGET, to one of the names that "
                          "`ingot compile --help` lists, such as cortex-m4 or portable")
    else()
      set(processor portable)
    endif()
  endif()
  set_property(TARGET ${target} PROPERTY INGOT_TARGET ${processor})
endfunction()

# The ingot command, and the target that builds it if there is one.
function(_ingot_find_command command builder)
  get_property(installed GLOBAL PROPERTY ingot_installed_command)
  get_property(source GLOBAL PROPERTY ingot_source_dir)
  set(${builder} "" PARENT_SCOPE)
  if(INGOT_COMMAND)
    set(${command} ${INGOT_COMMAND} PARENT_SCOPE)
  elseif(TARGET ingot)
    set(${command} ingot PARENT_SCOPE)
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
