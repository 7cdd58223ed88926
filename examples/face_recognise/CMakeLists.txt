# It detects with ../face_detect, whose flags choose the instruction set.

add_library(face_recognise_sources STATIC
  frame_format.cpp raw_source.cpp v4l2_device.cpp v4l2_format.cpp v4l2_source.cpp)
target_include_directories(face_recognise_sources PUBLIC .)
target_link_libraries(face_recognise_sources PUBLIC
  ingot::ingot ingot_fmt ingot_warnings PRIVATE ingot_quick_build)

add_executable(face_recognise
  main.cpp embedder.cpp enrol.cpp gallery.cpp refiner.cpp stage_times.cpp watch.cpp)
target_link_libraries(face_recognise PRIVATE face_recognise_sources face_detect_parts ingot_CLI)
# Mostly CLI11's templates, which take long to optimise.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

if(INGOT_BUILD_TESTS AND INGOT_COMMAND)
  add_subdirectory(test)
endif()
