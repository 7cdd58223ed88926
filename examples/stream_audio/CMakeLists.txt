add_executable(stream_audio main.cpp wav.cpp)
target_link_libraries(stream_audio PRIVATE ingot::ingot ingot_CLI ingot_fmt ingot_warnings)
