# How Ingot's own code is compiled. None of this reaches a project that adds Ingot as a subfolder.

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  find_program(INGOT_CCACHE ccache)
  if(INGOT_CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${INGOT_CCACHE})
  endif()
endif()

add_library(ingot_warnings INTERFACE)
target_compile_options(ingot_warnings INTERFACE
  -Wall -Wextra -Wshadow -Wno-missing-field-initializers
  $<$<CXX_COMPILER_ID:GNU>:-Wno-psabi>
  # Clang 19 reports a deprecated call inside libstdc++ 12's own std::stable_sort.
  $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>
  $<$<BOOL:${INGOT_WARNINGS_AS_ERRORS}>:-Werror>)
# All of Ingot's own code links this; see ingot/detail/format/flatbuffers.hpp.
target_compile_definitions(ingot_warnings INTERFACE INGOT_OWN_CODE)

# For code that is never hot, where a lower level builds much sooner.
add_library(ingot_quick_build INTERFACE)
target_compile_options(ingot_quick_build INTERFACE $<$<NOT:$<CONFIG:Debug>>:-O1>)

# The distribution's interpreter comes first, since it sees the distribution's NumPy and ONNX.
find_program(INGOT_PYTHON python3 HINTS /usr/bin DOC "Python with numpy, onnx, pillow and pytest")

# Under CMAKE_UNITY_BUILD, the sources of each folder are compiled as one, in a third of the time.
# So a name in an unnamed namespace must be unique in its folder.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
function(ingot_unite_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME folder)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
endfunction()
