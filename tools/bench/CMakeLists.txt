add_executable(fma_peak EXCLUDE_FROM_ALL fma_peak.cpp)
target_compile_options(fma_peak PRIVATE -march=native)
target_link_libraries(fma_peak PRIVATE ingot::ingot ingot_warnings)

add_executable(bench_kernels EXCLUDE_FROM_ALL kernels.cpp)
target_link_libraries(bench_kernels PRIVATE ingot_back_end ingot_engine ingot_warnings)
