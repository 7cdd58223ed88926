add_executable(fma_peak EXCLUDE_FROM_ALL fma_peak.cpp)
target_compile_options(fma_peak PRIVATE -march=native)
target_link_libraries(fma_peak PRIVATE ingot::ingot ingot_warnings)
