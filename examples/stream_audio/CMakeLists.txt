add_executable(stream_audio main.cpp)
target_link_libraries(stream_audio PRIVATE
  ingot::ingot ingot_CLI ingot_fmt ingot_warnings ingot_quick_build)
# Its tests run on the host, so a cross build makes it only when asked.
set_target_properties(stream_audio PROPERTIES EXCLUDE_FROM_ALL ${CMAKE_CROSSCOMPILING})
