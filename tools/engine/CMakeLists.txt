find_package(Threads REQUIRED)

# The linker keeps one copy of each inline function, and might keep the AVX-512 copy of one from the
# standard library. So each build is sealed: everything but its entry point is made local, and the
# section groups by which the linker would merge the copies are dissolved.
foreach(name IN LISTS ingot_instruction_sets)
  string(MAKE_C_IDENTIFIER ingot_engine_${name} entry)
  add_library(${entry} OBJECT build.cpp)
  target_include_directories(${entry} PRIVATE ${PROJECT_SOURCE_DIR}/tools)
  target_link_libraries(${entry} PRIVATE ingot::ingot ingot_warnings)
  target_compile_definitions(${entry} PRIVATE INGOT_ENGINE_ENTRY=${entry}
    $<$<BOOL:${INGOT_ONLY_STEP}>:INGOT_ONLY_STEP=${INGOT_ONLY_STEP}>)
  target_compile_options(${entry} PRIVATE
    ${ingot_flags_${name}} -fno-lto $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
  set_target_properties(${entry} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  add_custom_command(OUTPUT ${name}.o
    COMMAND ${CMAKE_OBJCOPY} --remove-section=.group --keep-global-symbol=${entry}
            $<TARGET_OBJECTS:${entry}> ${name}.o
    DEPENDS ${entry} $<TARGET_OBJECTS:${entry}>
    VERBATIM)
  list(APPEND sealed ${CMAKE_CURRENT_BINARY_DIR}/${name}.o)
  string(APPEND declarations "extern \"C\" Engine* ${entry}();\n")
  string(APPEND builds "      {\"${name}\", static_cast<bool>(${ingot_probe_${name}}), ${entry}},\n")
endforeach()
configure_file(builds.cpp.in builds.cpp @ONLY)

add_library(ingot_engine STATIC
  engine.cpp fallback.cpp feeds.cpp scaled.cpp session.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/builds.cpp ${sealed})
target_include_directories(ingot_engine PUBLIC ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(ingot_engine PUBLIC ingot::ingot PRIVATE ingot_warnings Threads::Threads)
set_target_properties(ingot_engine PROPERTIES POSITION_INDEPENDENT_CODE ON)
