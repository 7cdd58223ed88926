# The interpreter uses whichever instruction set it is compiled for. A toolchain file names one;
# otherwise take this machine's best, for which `ingot compile` packs weights by default.
set(cpu_flags)
if(NOT CMAKE_CROSSCOMPILING)
  include(CheckCXXSourceRuns)
  foreach(name IN LISTS ingot_instruction_sets)
    check_cxx_source_runs("#include <sys/auxv.h>
      int main() { return (${ingot_probe_${name}}) ? 0 : 1; }" cpu_has_${name})
    if(cpu_has_${name})
      set(cpu_flags ${ingot_flags_${name}})
    endif()
  endforeach()
endif()

add_library(face_detect_parts STATIC
  canvas.cpp decoder.cpp detector.cpp network.cpp outputs.cpp rows_decoder.cpp stb.cpp)
target_include_directories(face_detect_parts PUBLIC .)
target_compile_options(face_detect_parts PUBLIC ${cpu_flags})
target_link_libraries(face_detect_parts PUBLIC ingot::ingot ingot_fmt ingot_stb ingot_warnings)
# Unoptimised kernels take many seconds over a picture.
target_compile_options(face_detect_parts PRIVATE $<$<CONFIG:Debug>:-O1>)
# stb is not held to our warnings or to UndefinedBehaviorSanitizer.
set_source_files_properties(stb.cpp PROPERTIES COMPILE_OPTIONS "-w;-O1;-fno-sanitize=undefined")

add_executable(face_detect main.cpp)
target_link_libraries(face_detect PRIVATE face_detect_parts ingot_CLI)
# Mostly CLI11's templates, which take long to optimise.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

if(INGOT_BUILD_TESTS AND INGOT_COMMAND)
  add_subdirectory(test)
endif()
