# The ingot command for a board: `run` and `bench`, from the command's own sources.

set(tools ${PROJECT_SOURCE_DIR}/tools)
set(cli bench inputs json main plans run text timing values)
set(files camera_frame file npy npy_header picture picture_format stb_image)
set(compiler graph/array refusal)
set(sources arguments.cpp)
foreach(folder cli files compiler)
  list(TRANSFORM ${folder} REPLACE ".+" "${tools}/${folder}/\\0.cpp")
  list(APPEND sources ${${folder}})
endforeach()

add_executable(ingot_for_board ${sources})
ingot_unite_by_folder(ingot_for_board)
target_compile_definitions(ingot_for_board PRIVATE INGOT_VERSION="${PROJECT_VERSION}")
# As on the host, so that a picture is resized to the same bytes.
target_compile_options(ingot_for_board PRIVATE -ffp-contract=off -ffunction-sections -fdata-sections)
target_link_libraries(ingot_for_board PRIVATE
  ingot_engine ingot_CLI ingot_fmt ingot_nlohmann ingot_stb ingot_warnings ingot_quick_build)
target_link_options(ingot_for_board PRIVATE LINKER:--gc-sections $<$<CONFIG:Release>:-s>)
set_target_properties(ingot_for_board PROPERTIES
  OUTPUT_NAME ingot RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# These two are mostly their libraries' templates, which take long to optimise.
set_source_files_properties(arguments.cpp ${tools}/cli/json.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_source_files_properties(${tools}/files/stb_image.cpp PROPERTIES COMPILE_OPTIONS -w)
