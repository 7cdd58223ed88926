# ingot::ingot, the header-only interpreter.

include(${CMAKE_CURRENT_LIST_DIR}/private_flatbuffers.cmake)

# Generated code insists on its own FlatBuffers version, so it is made here. It is made while
# configuring so that editors and clang-tidy find it before anything is built.
find_program(INGOT_FLATC flatc NO_CMAKE_FIND_ROOT_PATH REQUIRED)
set(generated ${PROJECT_BINARY_DIR}/generated)
set(ingot_generated_headers ${generated}/include)
ingot_stage_flatbuffers(${ingot_generated_headers})
set(format ingot/detail/format)
file(MAKE_DIRECTORY ${ingot_generated_headers}/${format})
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
             ${PROJECT_SOURCE_DIR}/include/${format}/tensor.fbs)
foreach(schema ${format}/vocabulary.fbs ingot/plan.fbs)
  set(source ${PROJECT_SOURCE_DIR}/include/${schema})
  cmake_path(GET schema STEM stem)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  execute_process(COMMAND ${INGOT_FLATC} --cpp --scoped-enums -o ${generated}/fresh ${source}
                  COMMAND_ERROR_IS_FATAL ANY)
  ingot_copy_privately(${generated}/fresh/${stem}_generated.h
                       ${ingot_generated_headers}/${format}/${stem}_generated.h)
endforeach()

add_library(ingot_interpreter INTERFACE)
add_library(ingot::ingot ALIAS ingot_interpreter)
target_compile_features(ingot_interpreter INTERFACE cxx_std_17)
if(INGOT_PORTABLE)
  target_compile_definitions(ingot_interpreter INTERFACE INGOT_PORTABLE)
endif()
target_include_directories(ingot_interpreter INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_include_directories(ingot_interpreter SYSTEM INTERFACE $<BUILD_INTERFACE:${ingot_generated_headers}>)
target_link_libraries(ingot_interpreter INTERFACE $<BUILD_INTERFACE:$<TARGET_NAME_IF_EXISTS:ingot_xsimd>>)
