if(INGOT_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

add_subdirectory(compiler)
add_subdirectory(engine)
add_subdirectory(files)
add_subdirectory(export)
add_subdirectory(cli)
