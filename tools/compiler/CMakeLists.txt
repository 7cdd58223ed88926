find_package(Protobuf REQUIRED)
find_package(ONNX REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

# Constants are folded by the portable kernels, uncontracted, so that every host writes one plan.
function(ingot_compiler_library name)
  add_library(${name} STATIC ${ARGN})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/tools)
  target_link_libraries(${name} PUBLIC ingot::ingot fmt::fmt PRIVATE ingot_warnings)
  target_compile_definitions(${name} PRIVATE INGOT_PORTABLE INGOT_FOLDS_CONSTANTS)
  target_compile_options(${name} PRIVATE -ffp-contract=off)
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  ingot_unite_by_folder(${name})
endfunction()

file(GLOB_RECURSE back_end CONFIGURE_DEPENDS *.cpp)
file(GLOB_RECURSE front_end CONFIGURE_DEPENDS import/*.cpp compile_file.cpp)
list(REMOVE_ITEM back_end ${front_end})

foreach(name IN LISTS ingot_known_instruction_sets)
  string(APPEND choices "  best = ${ingot_probe_${name}} ? \"${name}\" : best;\n")
endforeach()
configure_file(host.cpp.in host.cpp @ONLY)

# As for plan.fbs, but kept apart from the headers that are installed and exported.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
foreach(schema write/report.fbs import/tflite/tflite.fbs)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${schema})
  execute_process(COMMAND ${INGOT_FLATC} --cpp --scoped-enums -o ${generated}/fresh
                          ${CMAKE_CURRENT_SOURCE_DIR}/${schema}
                  COMMAND_ERROR_IS_FATAL ANY)
  cmake_path(GET schema STEM name)
  ingot_copy_privately(${generated}/fresh/${name}_generated.h ${generated}/${name}_generated.h)
endforeach()

# From a graph of primitives to a plan; it needs neither protobuf nor ONNX.
ingot_compiler_library(ingot_back_end ${back_end} ${CMAKE_CURRENT_BINARY_DIR}/host.cpp)
target_link_libraries(ingot_back_end PRIVATE Threads::Threads)
target_include_directories(ingot_back_end SYSTEM PRIVATE ${generated})

ingot_compiler_library(ingot_compiler ${front_end})
target_link_libraries(ingot_compiler PUBLIC ingot_back_end PRIVATE onnx_proto protobuf::libprotobuf)
# The options of TFLite's custom operators are FlexBuffers, which the interpreter does not stage.
cmake_path(GET INGOT_FLATBUFFERS_DIR PARENT_PATH flatbuffers_root)
target_include_directories(ingot_compiler SYSTEM PRIVATE ${generated} ${flatbuffers_root})
target_compile_definitions(ingot_compiler PRIVATE FLATBUFFERS_LOCALE_INDEPENDENT=0)
# Import spends its time in protobuf and in folding; a lower level here halves the build.
target_compile_options(ingot_compiler PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
