# Puts a file inside the library, under a path that embedded.hpp explains.
macro(ingot_embed path file)
  string(MAKE_C_IDENTIFIER "ingot_${path}" symbol)
  string(APPEND embeddings "EMBED(${symbol}, \"${file}\")\n")
  string(APPEND entries "      {\"${path}\", TEXT(${symbol})},\n")
  list(APPEND embedded "${file}")
endmacro()

# Embeds the files under a folder that match any of the patterns.
macro(ingot_embed_folder prefix folder)
  set(patterns ${ARGN})
  list(TRANSFORM patterns PREPEND "${folder}/")
  file(GLOB_RECURSE found RELATIVE "${folder}" CONFIGURE_DEPENDS ${patterns})
  foreach(name IN LISTS found)
    ingot_embed("${prefix}/${name}" "${folder}/${name}")
  endforeach()
endmacro()

foreach(name model.hpp model.h model.cpp)
  ingot_embed(templates/${name} ${CMAKE_CURRENT_SOURCE_DIR}/templates/${name}.in)
endforeach()
ingot_embed(library/NOTICE.md ${CMAKE_CURRENT_SOURCE_DIR}/templates/NOTICE.md)
ingot_embed(library/licences/Apache-2.0.txt ${PROJECT_SOURCE_DIR}/licences/Apache-2.0.txt)
ingot_embed_folder(library ${PROJECT_SOURCE_DIR}/include *.hpp *.h)
ingot_embed_folder(library ${ingot_generated_headers} *.h)
if(TARGET ingot_xsimd)
  ingot_embed(vector/licences/BSD-3-Clause.txt ${PROJECT_SOURCE_DIR}/licences/BSD-3-Clause.txt)
  ingot_embed_folder(vector/xsimd ${INGOT_XSIMD_DIR} *.hpp)
endif()
configure_file(embedded.cpp.in embedded.cpp @ONLY)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp PROPERTIES
  OBJECT_DEPENDS "${embedded}" COMPILE_OPTIONS "-O0;-fno-lto" SKIP_UNITY_BUILD_INCLUSION ON)

add_library(ingot_export STATIC
  export.cpp fleet.cpp identifiers.cpp kernels.cpp plans.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp)
target_link_libraries(ingot_export PUBLIC ingot_back_end PRIVATE ingot_warnings ingot_quick_build)
