# Each NAME_fuzzer.cpp here becomes the libFuzzer program fuzz_NAME, and seeds.py has a function
# that writes its seeds. The tools that it links are instrumented under INGOT_FUZZ.

file(GLOB fuzzers RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *_fuzzer.cpp)
foreach(source IN LISTS fuzzers)
  string(REGEX REPLACE "(.*)_fuzzer.cpp" "fuzz_\\1" name ${source})
  if(INGOT_FUZZ)
    add_executable(${name} ${source})
    target_compile_options(${name} PRIVATE -fsanitize=fuzzer)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    # Never built; it tells editors and clang-tidy the flags.
    add_library(${name} OBJECT EXCLUDE_FROM_ALL ${source})
  endif()
  target_link_libraries(${name} PRIVATE ingot_compiler ingot_engine ingot_files ingot_warnings)
endforeach()

# It mutates models field by field.
target_link_libraries(fuzz_onnx PRIVATE onnx_proto protobuf::libprotobuf)
